"""Writes the two UCI datasets that scikit-learn ships, as CSV files.

python scripts/write_iris_and_wine.py FOLDER
"""

import sys
from pathlib import Path

from sklearn.datasets import load_iris, load_wine


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, load in {"iris": load_iris, "wine": load_wine}.items():
        dataset = load(as_frame=True)
        table = dataset.data.copy()
        table["class"] = dataset.target_names[dataset.target]
        table.to_csv(folder / f"{name}.csv", index=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
