"""Contenders by datasets by folds, sweeps, and their statistics."""
