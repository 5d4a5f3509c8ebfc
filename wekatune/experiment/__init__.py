"""Contenders by datasets by folds: the plan, carrying it out, and its record. Start at `execute.py`."""
