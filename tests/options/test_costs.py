import pytest

from tests.support import FAULTS
from wekatune.core.errors import InputError
from wekatune.options.costs import cost_matrix


@pytest.mark.parametrize(
    ("content", "matrix"),
    [
        ("% Rows\tColumns\n2\t2\n% Matrix elements\n0.0\t1.0\n5.0\t0.0\n", [[0, 1], [5, 0]]),
        ("1,1\n5,0\n", [[1, 1], [5, 0]]),
        ("0 1 10\n1 0 5\n2 1 0\n", [[0, 1, 10], [1, 0, 5], [2, 1, 0]]),
        ("3 3\n0 1 10\n1 2 5\n2 0 3\n", [[0, 1, 10], [1, 2, 5], [2, 0, 3]]),
    ],
)
def test_cost_files(tmp_path, content, matrix):
    (tmp_path / "m.cost").write_text(content)
    assert cost_matrix("--cost-matrix", str(tmp_path / "m.cost")) == matrix


def test_a_typed_cost_matrix_has_no_size_line():
    assert cost_matrix("--cost-matrix", "1 1; 5 0") == [[1, 1], [5, 0]]


def test_wekas_old_cost_format_is_refused_by_name():
    with pytest.raises(InputError, match="old cost format"):
        cost_matrix("--cost-matrix", str(FAULTS / "results/old.cost"))
