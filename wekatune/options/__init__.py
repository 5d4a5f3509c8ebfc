"""All that a user can ask for, declared once for the command line, the functions, the estimator and experiment files.

Nothing here imports NumPy or Java, so that `--help` is instant.
"""
