"""What outlasts one run of a page: memory that tabs share, and each tab's workspace and unsent input."""
