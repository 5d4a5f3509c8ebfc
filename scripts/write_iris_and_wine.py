"""Writes the two UCI datasets that scikit-learn ships as CSV files. Usage: write_iris_and_wine.py FOLDER"""

import sys
from pathlib import Path

from sklearn.datasets import load_iris, load_wine

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for name, shipped in {"iris": load_iris(as_frame=True), "wine": load_wine(as_frame=True)}.items():
    table = shipped.data.assign(**{"class": shipped.target_names[shipped.target]})
    table.to_csv(folder / f"{name}.csv", index=False)
