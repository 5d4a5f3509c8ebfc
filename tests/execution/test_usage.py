from itertools import permutations

from wekatune.core.task import Outcome
from wekatune.execution.runner import Usage


def test_the_time_does_not_depend_on_the_order_in_which_tasks_end():
    for order in permutations([0.1, 0.2, 0.3]):
        usage = Usage()
        for seconds in order:
            usage.add([Outcome(fit_seconds=seconds)])
        assert usage.cpu_seconds == 0.6
