"""A script for each page. A larger page is a folder, whose `page.py` is the script and whose rest it alone uses."""
