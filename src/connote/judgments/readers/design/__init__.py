"""What the columns of a table of trials are for, by their headers, their cells and its design."""
