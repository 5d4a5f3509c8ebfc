"""The two published studies: their data, their figures, and the verdicts on them."""
