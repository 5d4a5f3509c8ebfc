import pytest

from wekatune.core.errors import InputError
from wekatune.search import grid
from wekatune.search.method import built_in_names, compose, load_method


@pytest.mark.parametrize("name", built_in_names())
def test_built_in_methods_are_valid(name):
    assert compose(name).name == name


def test_ranges_are_exact_and_the_first_option_is_the_outer_loop():
    method = compose(learner="AdaBoostM1 -W J48", axes={"base.C": "0.1:0.3:0.1", "Q": "on,off"})
    assert [tuple(each.values()) for each in grid.settings(method.parsed_grid())] == [
        (confidence, resampling) for confidence in ("0.1", "0.2", "0.3") for resampling in (True, False)
    ]


def test_a_budget_is_seeded_and_nested_even_on_a_vast_grid():
    vast = {option: tuple(map(str, range(1000))) for option in "ABCDEFGH"}
    few, more = grid.settings(vast, 5, seed=1), grid.settings(vast, 9, seed=1)
    assert len(more) == 9
    assert all(setting in more for setting in few)
    assert few != grid.settings(vast, 5, seed=2)


def test_a_file_says_the_same_as_flags(tmp_path):
    (tmp_path / "mine.toml").write_text(
        'learner = "AdaBoostM1 -W J48"\n[grid]\nbase.C = [0.1, 0.25]\nQ = [true, false]\n'
    )
    flags = compose(learner="AdaBoostM1 -W J48", axes={"base.C": "0.1,0.25", "Q": "on,off"})
    assert compose(tmp_path / "mine.toml").parsed_grid() == flags.parsed_grid()


@pytest.mark.parametrize(
    ("text", "message"),
    [("learner = J48", "line 1"), ('lerner = "J48"', "lerner"), ("version = 2", "newer"), ("", "either")],
)
def test_bad_files(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_method(tmp_path / "bad.toml")


def test_base_options_are_checked_against_the_grids_base_learners():
    assert compose(learner="AdaBoostM1", axes={"W": "J48,REPTree", "base.M": "1,2"}).parsed_grid()["base.M"] == (
        "1",
        "2",
    )
