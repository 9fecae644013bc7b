"""Reading a space: its dimensions, its features, and how its words shift."""
