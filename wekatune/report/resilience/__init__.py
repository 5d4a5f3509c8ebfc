"""The page about profiles, and what `recommend` prints."""
