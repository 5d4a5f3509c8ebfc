"""The page about `compare`."""
