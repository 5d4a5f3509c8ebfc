"""The only code that calls Java."""
