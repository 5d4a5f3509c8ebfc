"""Turns users' files and DataFrames into datasets, and writes ARFF and CSV.

`splits.load` takes a file through three steps:

1. `reading` makes a `Table` of it, whatever its format. The cells are not interpreted yet.
2. `inference` decides what each column of the training table is. The decisions form a `Schema`.
3. `Schema.encode` turns the training table, and later any test rows or new rows, into a `Dataset`.
"""
