"""From the descriptions of some stimuli to their similarities."""
