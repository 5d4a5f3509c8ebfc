"""Methods, and how each chooses a learner by cross-validation. Start at `tuning.py`."""
