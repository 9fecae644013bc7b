"""What every layer stands on: errors, safe files, tables, threads and progress."""
