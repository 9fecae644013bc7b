"""Views of stimuli in their context, and their blend into predicted judgments."""
