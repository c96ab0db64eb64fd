"""Where the tables, titles, headers and headings lie on a sheet."""
