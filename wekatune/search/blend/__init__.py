"""The search behind `auto`: an ensemble whose members are weighted to give the best probabilities together."""
