"""A search at ten times the rows, beside stock's."""

import numpy as np
import pandas as pd

from benchmarks.measure import new_folder, tune


def synthetic(rows: int, columns: int) -> pd.DataFrame:
    """Numeric columns, and a class that depends on three of them and on chance."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, columns - 1)).round(4)).add_prefix("x")
    signal = frame.x0 * frame.x1 + frame.x2 + random.normal(0, 0.5, rows)
    return frame.assign(label=np.where(signal > 0, "yes", "no"))


def run() -> list[dict[str, object]]:
    found = []
    for rows in (150, 1500):
        synthetic(rows, 6).to_csv(file := new_folder() / "table.csv", index=False)
        staged, stock = (tune(file, "--engine", engine) for engine in ("staged", "stock"))
        assert staged.table.equals(stock.table)
        found.append(
            {
                "rows": rows,
                "staged, s": round(staged.seconds, 1),
                "stock, s": round(stock.seconds, 1),
                "staged, MB": staged.peak_mb,
                "stock, MB": stock.peak_mb,
            }
        )
    return found
