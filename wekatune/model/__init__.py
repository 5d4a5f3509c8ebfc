"""A model: how it is built and saved, and what can be asked of it. Start at `build.py`."""
