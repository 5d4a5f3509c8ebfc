import shutil
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from tests.support import ROOT, invented, tuned
from wekatune.core.metrics import METRICS, Predictions
from wekatune.experiment.archive import load_runs
from wekatune.search.choice import Rules
from wekatune.search.method import Member, compose
from wekatune.search.portfolio import allot_votes


def wrong_on(count, rows):
    return Predictions(np.eye(2)[(np.arange(rows) < count) * 1], np.zeros(rows, dtype=int), np.ones(rows))


def test_votes_stay_equal_within_noise_and_part_beyond_it():
    assert allot_votes([wrong_on(10, 100), wrong_on(11, 100)], METRICS["error"]) == [1, 1]
    assert allot_votes([wrong_on(1000, 10_000), wrong_on(1100, 10_000), wrong_on(3000, 10_000)], METRICS["error"]) == [
        2,
        1,
        0,
    ]


def test_unfit_and_slow_members_are_left_out_with_the_reason():
    members = (Member("tree", "J48"), Member("two classes", "SGD"), Member("slow", "IBk", max_rows=50))
    choice, _ = tuned(replace(compose("auto-1"), members=members), invented())
    assert choice.votes == {"tree": 1}
    assert "multi-valued nominal class" in choice.trials[1].refusal
    assert choice.trials[2].refusal == "too slow with over 50 rows"


def test_the_combined_error_is_that_of_wekas_vote():
    choice, _ = tuned(compose("auto-1"), invented(), rules=Rules(folds=3))
    assert len(choice.votes) > 3
    stock, _ = tuned(compose(learner=str(choice.learner)), invented(), rules=Rules(folds=3))
    assert choice.best.error == pytest.approx(stock.best.error)


def test_the_metric_and_the_time_limit_are_honoured():
    by_error, by_loss = (tuned(compose("auto-1", metric=metric), invented())[0] for metric in ("error", "log-loss"))
    assert by_loss.votes.get("linear SVM", 0) < by_loss.votes["Naive Bayes"]
    assert by_error.votes != by_loss.votes
    hurried, _ = tuned(compose("auto-1"), invented(), time_limit=1e-6, jobs=1)
    assert hurried.partial
    assert hurried.votes == {"Naive Bayes": 1}


def test_auto_1_repeats_the_first_releases_auto_whose_record_stays_apart_from_todays(cli):
    out = Path(shutil.copytree(Path(__file__).with_name("auto-of-0.1"), "out"))
    [recorded] = load_runs(out)
    cli("tune", ROOT / "arff/dev", "--only", "glass,labor,vote", "--method", "auto-1", "--out", out)
    cli("tune", ROOT / "arff/dev", "--only", "labor", "--method", "auto", "--out", out)
    old, repeated, new = load_runs(out)
    for then, now in zip(recorded.results, repeated.results, strict=True):
        assert (now.search.votes, now.entries[0].wrong) == (then.search.votes, then.entries[0].wrong)
    assert (old.title, new.title) == ("auto (members of auto-1)", "auto (members of auto)")
