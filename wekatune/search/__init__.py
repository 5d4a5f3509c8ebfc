"""Methods, grids and folds: choosing a learner by cross-validation."""
