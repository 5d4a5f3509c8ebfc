"""Users' files to datasets, and back."""
