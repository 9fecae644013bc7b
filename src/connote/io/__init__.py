"""Reading users' files and tables, downloading, and writing outputs safely."""
