"""The page about one dataset's model, and what `score`, `explain` and `predict` print."""
