import pytest

from tests.support import composed
from wekatune.core.errors import InputError
from wekatune.search.blend.method import Blend
from wekatune.search.method_file import built_in_names, load_method


@pytest.mark.parametrize("name", built_in_names())
def test_built_in_methods_are_valid(name):
    assert composed(name).name == name


def test_a_file_says_the_same_as_flags(tmp_path):
    (tmp_path / "mine.toml").write_text(
        'learner = "AdaBoostM1 -W J48"\n[grid]\nbase.C = [0.1, 0.25]\nQ = [true, false]\n'
    )
    flags = composed(learner="AdaBoostM1 -W J48", grid={"base.C": "0.1,0.25", "Q": "on,off"})
    assert composed(tmp_path / "mine.toml").parsed_grid == flags.parsed_grid


@pytest.mark.parametrize(
    ("text", "message"),
    [("learner = J48", "line 1"), ('lerner = "J48"', "lerner"), ("version = 2", "newer"), ("", "either")],
)
def test_bad_files(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_method(tmp_path / "bad.toml")


@pytest.mark.parametrize("flag", ["", "blend = true", "blend = false"])
def test_members_always_blend(tmp_path, caplog, flag):
    members = '[[members]]\nname = "tree"\nlearner = "J48"\nsample = 9\n'
    (tmp_path / "mine.toml").write_text(f"{flag}\n{members}")
    assert isinstance(load_method(tmp_path / "mine.toml"), Blend)
    assert ("no effect" in caplog.text) == ("false" in flag)


def test_auto_1_is_gone_and_its_successor_is_named():
    with pytest.raises(InputError, match=r"mean auto\?"):
        load_method("auto-1")
