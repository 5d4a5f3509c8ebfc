"""Tasks, the store that keeps their outcomes, and the executors that run them."""
