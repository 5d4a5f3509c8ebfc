from tests.support import composed
from wekatune.search.grid import axes


def test_ranges_are_exact_and_the_first_option_is_the_outer_loop():
    method = composed(learner="AdaBoostM1 -W J48", grid={"base.C": "0.1:0.3:0.1", "Q": "on,off"})
    assert [tuple(each.values()) for each in axes.settings(method.parsed_grid)] == [
        (confidence, resampling) for confidence in ("0.1", "0.2", "0.3") for resampling in (True, False)
    ]


def test_a_budget_is_seeded_and_nested_even_on_a_vast_grid():
    vast = {option: tuple(map(str, range(1000))) for option in "ABCDEFGH"}
    few, more = axes.settings(vast, 5, seed=1), axes.settings(vast, 9, seed=1)
    assert len(more) == 9
    assert all(setting in more for setting in few)
    assert few != axes.settings(vast, 5, seed=2)


def test_base_options_are_checked_against_the_grids_base_learners():
    method = composed(learner="AdaBoostM1", grid={"W": "J48,REPTree", "base.M": "1,2"})
    assert method.parsed_grid["base.M"] == ("1", "2")


def test_a_logarithmic_axis_is_rounded_only_where_weka_needs_whole_numbers():
    assert composed(learner="SMO", grid={"C": "log:0.01:100:5"}).parsed_grid == {"C": ("0.01", "0.1", "1", "10", "100")}
    assert composed(learner="SMO", grid={"C": "log:1:10:3"}).parsed_grid == {"C": ("1", "3.16228", "10")}
    assert composed(learner="Bagging -W IBk", grid={"base.K": "log:1:4:5"}).parsed_grid == {"base.K": tuple("1234")}
