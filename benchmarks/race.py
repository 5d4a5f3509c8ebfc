"""--race beside the full search, on the development suite."""

import pandas as pd

from benchmarks.measure import SUITE, full_search, tune


def run() -> pd.DataFrame:
    rows = {}
    for seed in (1, 2, 3):
        full, raced = full_search(seed)[0], tune(SUITE, "--seed", seed, "--race")
        rows[f"seed {seed}"] = {
            "full, s": full.seconds,
            "race, s": raced.seconds,
            "speed-up": full.seconds / raced.seconds,
            "full, mean ratio": full.table.tuned_ratio.mean(),
            "race, mean ratio": raced.table.tuned_ratio.mean(),
        }
    table = pd.DataFrame(rows)
    return table.assign(mean=table.mean(axis=1)).T.round(3)
