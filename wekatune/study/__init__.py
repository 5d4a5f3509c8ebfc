"""Suites of splits, scored against Naive Bayes, and sweeps over them."""
