"""`auto`: its plan of work, and that its Vote is Weka's."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from msgspec import structs

from tests.support import composed, invented, planted, records, tuned, weka_probabilities
from wekatune.backends.weka import predictor
from wekatune.backends.weka.instances import to_instances
from wekatune.backends.weka.learners import create
from wekatune.core.dataset import Attribute, Dataset, as_sparse
from wekatune.metrics.registry import METRICS
from wekatune.model.file import read_model
from wekatune.options.groups import SearchOptions
from wekatune.search.blend.adapting import adapt_members, total_variance
from wekatune.search.blend.members import MemberSpec
from wekatune.search.choice import State

QUICK = (
    MemberSpec("Bayes", "NaiveBayes"),
    MemberSpec("tree", "J48"),
    MemberSpec("line", "Logistic"),
    MemberSpec("none", "ZeroR"),
)


def blend_of(*members):
    return structs.replace(composed("auto"), members=members)


@pytest.mark.parametrize("weighted", [False, True])
def test_wekas_members_equal_a_vote_that_weka_fits_itself(weighted):
    train, test = invented(90), invented(40, seed=1)
    train = replace(train, weights=np.arange(90) % 3 + 1.0) if weighted else train
    of_weka = blend_of(*(member for member in composed("auto").members if not member.native))
    fit = tuned(of_weka, train, test, SearchOptions(folds=2))
    choice = fit.choice
    assert len(choice.voters) > len(set(choice.voters)) > 3
    stock = create(choice.learner)
    stock.buildClassifier(to_instances(train))
    wekas = [list(stock.distributionForInstance(row)) for row in to_instances(test, hide_class=True)]
    np.testing.assert_array_equal(fit.fitted.probabilities, wekas)


def test_each_member_is_refitted_once_and_a_dropped_one_not_at_all(performed):
    choice = tuned(blend_of(*QUICK), invented(300, noise=0.4)).choice
    assert (choice.trials[-1].state, choice.trials[-1].dropped_after) == (State.DROPPED, 2)
    assert sum("ZeroR" in task.learner.name for task in performed) == 2
    refits = [task.learner for task in performed if len(task.train) == 300]
    assert sorted(refits, key=str) == sorted(set(choice.voters), key=str)


@pytest.mark.parametrize(("rows", "rare", "folds"), [(500, 0.5, 5), (2600, 0.5, 2), (6000, 0.5, 1), (6000, 0.01, 5)])
def test_large_data_gets_fewer_folds_unless_a_class_is_rare(performed, rows, rare, folds):
    dataset = invented(rows, classes=2)
    dataset.values[:, 3] = np.arange(rows) < rare * rows
    tuned(blend_of(QUICK[0]), dataset)
    assert len(performed) == folds + 1


def test_a_slow_member_learns_from_a_sample_and_an_unfit_one_is_left_out():
    members = (
        MemberSpec("tree", "J48", sample=50),
        MemberSpec("two classes", "SGD"),
        MemberSpec("wide", "SMO", max_inputs=2),
    )
    choice = tuned(blend_of(*members), invented(200)).choice
    assert "ReservoirSample -Z 50" in str(choice.voters[0])
    assert "multi-valued nominal class" in choice.trials[1].refusal
    assert choice.trials[2].refusal == "only for up to 2 inputs"


def test_a_column_of_names_does_not_swell_the_model():
    plain = invented(600)
    names = Attribute("name", tuple(f"person {row}" for row in range(600)))
    named = Dataset((names, *plain.attributes), np.column_stack([np.arange(600), plain.values]), plain.weights, 4)
    forest = blend_of(*(each for each in composed("auto").members if each.name == "forest"))

    def size(dataset):
        vote = tuned(forest, dataset, search=SearchOptions(folds=2), keep="model").fitted.predictor
        return len(vote.voters[0].content)

    assert size(named) < 1.5 * size(plain)


def test_the_kernels_width_follows_the_spread_of_the_data():
    dataset = invented(classes=2)
    numbers = dataset.values[:, :2]
    by_hand = ((numbers - numbers.min(0)) / np.ptp(numbers, 0)).var(0).sum() + np.eye(3)[
        dataset.values[:, 2].astype(int)
    ].var(0).sum()
    assert total_variance(dataset) == total_variance(replace(dataset, values=as_sparse(dataset.values)))
    [found] = adapt_members((MemberSpec("SVM", "SMO -K RBFKernel", gamma=2),), dataset)
    assert f"-G {2 / by_hand:.3g}" in str(found.learner)


def test_a_time_limit_shrinks_a_slow_members_sample_and_never_leaves_no_model():
    method, dataset = blend_of(QUICK[0], MemberSpec("slow", "MultilayerPerceptron -N 500")), invented(50_000)
    choice = tuned(method, dataset, invented(), time_limit=16).choice
    assert choice.partial
    assert choice.trials[1].hurried
    assert choice.trials[1].sample < 25_000
    choice = tuned(method, invented(), time_limit=1e-6, jobs=1).choice
    assert (choice.votes, choice.partial) == ({"Bayes": 1}, True)


@pytest.mark.parametrize("metric", METRICS)
def test_every_metric_scores_the_members(metric):
    choice = tuned(structs.replace(blend_of(*QUICK), metric=metric), invented(classes=2)).choice
    assert choice.best.score == METRICS[metric].score(choice.out_of_fold)
    assert choice.trials[0].score != choice.trials[-1].score


def test_the_command_prints_a_leaderboard_and_predict_asks_each_member_once(cli, monkeypatch):
    done = cli("tune", planted("a.csv", 300), "--method", "auto", "--calibrate")
    board = done.out.partition("Leaderboard")[2]
    assert all(member.name in board for member in composed("auto").members if not member.stand_in)
    assert sum(map(int, re.findall(r"\d +(\d+)%", board))) == 100
    assert "Leaderboard" in Path("reports/latest/report.md").read_text()

    model = Path("reports/latest/models/a.model")
    voters = read_model(model).predictor.base.voters
    asked = []
    ask = predictor.probabilities
    monkeypatch.setattr(predictor, "probabilities", lambda member, rows: asked.append(member) or ask(member, rows))
    ours = [float(row["probability_yes"]) for row in records(cli("predict", model, "a.csv", "--probabilities").out)]
    assert len(asked) == len({voter for voter in voters if isinstance(voter, predictor.WekaPredictor)}) > 0
    assert len(set(voters)) < len(voters)
    wekas = weka_probabilities("weka.classifiers.meta.Stacking", model, model.with_suffix(".arff"))
    np.testing.assert_allclose(ours, wekas[:, 1], atol=1e-9)


def test_it_keeps_groups_together_and_tests_on_later_rows(performed):
    dataset = replace(invented(200), groups=np.arange(200) % 20, times=np.arange(200.0))
    tuned(blend_of(*QUICK), dataset)
    validations = [task for task in performed if len(task.train) < 200]
    assert len(validations) > 8
    for task in validations:
        assert task.train.index.max() < task.test.index.min()
        assert not set(task.train.index % 20) & set(task.test.index % 20)


def test_a_member_that_weka_refuses_is_warned_of_and_one_for_larger_data_is_not(cli):
    members = '[[members]]\nname = "{}"\nlearner = "{}"\n{}\n'
    text = members.format("tree", "J48", "") + members.format("big", "J48", "min_rows = 5000")
    Path("own.toml").write_text(text + members.format("line", "LinearRegression", ""))
    done = cli("tune", planted("a.csv", 90), "--method", "own.toml")
    assert re.findall(r"Skipped (\w+)", done.err) == ["line"]
    assert "only for 5,000 rows or more" in done.out

    Path("own.toml").write_text(members.format("tree", "J48", "gamma = 1"))
    assert "has a `gamma` and no RBFKernel" in cli("tune", "a.csv", "--method", "own.toml", code=2).err
