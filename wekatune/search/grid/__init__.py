"""The grid search: one learner, and values to try for its options."""
