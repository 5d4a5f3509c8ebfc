"""The search behind `auto`: learners of different kinds, weighted to give the best probabilities together."""
