"""Benchmarks of speed, memory and quality. `python -m benchmarks --help` lists them.

Each is a module whose `run` yields rows of figures. The arguments of `run` make it smaller, for a quick trial.
"""
