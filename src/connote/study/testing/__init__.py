"""The kinds of entry in a study's [tests]: read before any work starts, and scored after it."""
