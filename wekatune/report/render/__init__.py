"""Blocks, and how each is written in every format or drawn."""
