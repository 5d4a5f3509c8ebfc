"""The compiled engine beside the staged one on all 44 splits: the same error at every setting, in less time."""

from benchmarks.contest import assert_alike, here, suite
from benchmarks.measure import DEVELOPMENT, EVALUATION, Figures, compile_kernel
from wekatune.search.choice import Rules
from wekatune.search.method import load_method

ENGINES = (Rules(engine="compiled"), Rules(engine="staged"))


def run(most: int | None = None) -> Figures:
    compile_kernel()
    folds = suite(DEVELOPMENT) | suite(EVALUATION)
    for rules in ENGINES:  # so that the first dataset does not pay for warming up
        here(load_method("l5"), [folds["vehicle"]], rules)
    for name, fold in list(folds.items())[:most]:
        for method in ("l5", "l5-printed"):
            compiled, staged = (here(load_method(method), [fold], rules) for rules in ENGINES)
            assert_alike(compiled.fits, staged.fits)
            assert compiled.fits[0].choice.trials == staged.fits[0].choice.trials
            seconds = {"compiled": compiled.seconds, "staged": staged.seconds}
            yield {"dataset": name, "method": method, **seconds, "staged / compiled": staged.seconds / compiled.seconds}
