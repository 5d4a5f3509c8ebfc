"""The code that Numba compiles. docs/kernel.md explains how it keeps to Weka's answers."""
