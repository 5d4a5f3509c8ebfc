"""The page about `tune` or `evaluate` on several datasets."""
