"""What a prediction's folder holds: its tables, its figures and its page."""
