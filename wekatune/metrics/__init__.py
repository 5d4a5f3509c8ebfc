"""How predictions are scored: the metrics, their curves, and statistical tests."""
