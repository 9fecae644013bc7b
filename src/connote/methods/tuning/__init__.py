"""Finding the text that is about some stimuli, and tuning a space to it."""
