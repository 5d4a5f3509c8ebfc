"""The rows of a boosting round: the heaviest ones, and draws from them with Java's generator."""

from typing import NamedTuple

import numpy as np

from wekatune.backends.compiled.kernel.jit import compiled, inner
from wekatune.backends.compiled.kernel.sorting import STACK_SIZE, sort_as_weka
from wekatune.backends.compiled.kernel.table import RowNumbers
from wekatune.core.dataset import Floats, Ints

_MULTIPLIER, _INCREMENT, _MASK = 0x5DEECE66D, 11, 2**48 - 1  # as java.util.Random specifies


class Sampler(NamedTuple):
    generator: Ints
    """One number: its state."""
    pool: RowNumbers
    """The rows that may be drawn."""
    drawn: RowNumbers
    cutoffs: Floats
    aliases: RowNumbers
    queue: RowNumbers
    stack: Ints


def new_sampler(rows: int, seed: int) -> Sampler:
    pool, drawn, aliases, queue = np.empty((4, rows), np.uint32)
    generator = np.array([(seed ^ _MULTIPLIER) & _MASK])
    return Sampler(generator, pool, drawn, np.empty(rows), aliases, queue, np.empty(STACK_SIZE, np.int64))


@inner
def total_of(weights: Floats) -> float:
    """Added up in order, as Weka does and NumPy does not."""
    total = 0.0
    for weight in weights:
        total += weight
    return total


@compiled
def pool_heaviest(sampler: Sampler, weights: Floats, percent: int) -> int:
    """Pool the rows that hold this share of the weight, and all that tie with the lightest. Gives their number."""
    count, rising, keys = len(weights), sampler.queue, sampler.cutoffs
    for row in range(count):
        sampler.pool[row], rising[row], keys[row] = row, row, weights[row]
    if percent >= 100:
        return count
    sort_as_weka(keys, rising, sampler.stack)
    wanted, held = total_of(weights) * (percent / 100), 0.0
    for taken in range(count):
        at = count - 1 - taken
        sampler.pool[taken] = rising[at]
        held += keys[at]
        if held > wanted and at > 0 and keys[at] != keys[at - 1]:
            return taken + 1
    return count


@compiled
def resample(sampler: Sampler, pool: RowNumbers, weights: Floats) -> None:
    """Draw as many rows as the pool has, in proportion to their weights."""
    count = len(pool)
    _fill_alias_table(sampler, pool, weights)
    for draw in range(count):
        point = count * _next_double(sampler.generator)
        slot = int(point)
        sampler.drawn[draw] = pool[slot if point < sampler.cutoffs[slot] + slot else sampler.aliases[slot]]


@inner
def _fill_alias_table(sampler: Sampler, pool: RowNumbers, weights: Floats) -> None:
    """Walker's method: each slot keeps its own row up to a cutoff, and is filled up by a heavier one, its alias."""
    count, cutoffs, queue, total = len(pool), sampler.cutoffs, sampler.queue, 0.0
    for row in pool:
        total += weights[row]
    light, donor = 0, count
    for slot in range(count):
        cutoffs[slot], sampler.aliases[slot] = count * (weights[pool[slot]] / total), 0
        if cutoffs[slot] < 1:
            queue[light] = slot
            light += 1
        else:
            donor -= 1
            queue[donor] = slot
    for slot in queue[: count - 1 if light else 0]:
        if donor == count:
            break
        alias = sampler.aliases[slot] = queue[donor]
        cutoffs[alias] += cutoffs[slot] - 1
        if cutoffs[alias] < 1:
            donor += 1


@inner
def _next_double(generator: Ints) -> float:
    high = (generator[0] * _MULTIPLIER + _INCREMENT) & _MASK
    low = generator[0] = (high * _MULTIPLIER + _INCREMENT) & _MASK
    return float((high >> 22 << 27) + (low >> 21)) * 2.0**-53
