"""All the code that decides which probabilities the compiled back end gives. `ensemble.predict` is the way in.

Stored outcomes are keyed by a checksum of this folder, so any edit here makes users compute theirs again. For the same
reason the folder imports nothing from the rest of wekatune, and its own imports are relative.

docs/kernel.md explains how the kernel keeps to Weka's answers.
"""
