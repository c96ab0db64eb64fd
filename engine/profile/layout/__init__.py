"""What each column is for, and where time and other dimensions lie."""
