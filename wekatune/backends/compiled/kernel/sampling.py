"""Chooses the rows of a boosting round: it pools the heaviest ones, and draws from them with Java's generator."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Indices, Ints
from .jit import compiled, inlined
from .sorting import STACK_SIZE, sort_as_weka
from .summing import sum_in_order

# The specification of java.util.Random fixes these.
_MULTIPLIER = 0x5DEECE66D
_INCREMENT = 11
_STATE_BITS = 48
_STATE_MASK = 2**_STATE_BITS - 1
_HIGH_BITS = 26
_LOW_BITS = 27
_DOUBLE_UNIT = 2.0 ** -(_HIGH_BITS + _LOW_BITS)

_SAFELY_BELOW = 0.99
"""This leaves room for rounding."""


class Sampler(NamedTuple):
    random_state: Ints
    """The generator's state is this array's only element, so that compiled code can change it."""
    pool: Indices
    """The rows that may be drawn."""
    drawn: Indices
    cutoffs: Floats
    """These and the aliases form the alias table, with a bucket for each row of the pool."""
    aliases: Indices
    queue: Indices
    sort_stack: Ints


def new_sampler(row_count: int, seed: int) -> Sampler:
    pool, drawn, aliases, queue = np.empty((4, row_count), np.uint32)
    return Sampler(
        random_state=np.array([(seed ^ _MULTIPLIER) & _STATE_MASK]),
        pool=pool,
        drawn=drawn,
        cutoffs=np.empty(row_count),
        aliases=aliases,
        queue=queue,
        sort_stack=np.empty(STACK_SIZE, np.int64),
    )


@compiled
def pool_heaviest(sampler: Sampler, weights: Floats, percent: int) -> int:
    """Pool the rows that hold this share of the weight, and all that tie with the lightest. Return their number."""
    count = len(weights)
    # The sort borrows two arrays that only resampling needs.
    sorted_rows = sampler.queue
    sorted_weights = sampler.cutoffs
    for row in range(count):
        sampler.pool[row] = row
        sorted_rows[row] = row
        sorted_weights[row] = weights[row]
    if percent >= 100:
        return count

    total = sum_in_order(weights)
    wanted_weight = total * (percent / 100)
    # All rows below this weight together hold less than is left out, so the pool is full before it comes to them.
    too_light = _SAFELY_BELOW * (total - max(wanted_weight, 0.0)) / count
    sort_as_weka(sorted_weights, sorted_rows, sampler.sort_stack, too_light)
    pooled_weight = 0.0
    for pooled in range(count):
        position = count - 1 - pooled
        sampler.pool[pooled] = sorted_rows[position]
        pooled_weight += sorted_weights[position]
        if pooled_weight > wanted_weight and position > 0 and sorted_weights[position] != sorted_weights[position - 1]:
            return pooled + 1
    return count


@compiled
def resample(sampler: Sampler, pool: Indices, weights: Floats) -> None:
    """Fill `sampler.drawn` with as many rows as the pool has, drawn in proportion to their weights."""
    count = len(pool)
    _fill_alias_table(sampler, pool, weights)
    for draw in range(count):
        point = count * _next_double(sampler.random_state)
        bucket = int(point)
        chosen = bucket if point < sampler.cutoffs[bucket] + bucket else sampler.aliases[bucket]
        sampler.drawn[draw] = pool[chosen]


@inlined
def _fill_alias_table(sampler: Sampler, pool: Indices, weights: Floats) -> None:
    """In Walker's method, a bucket holds its own row up to a cutoff, and a heavier row, its alias, fills the rest."""
    count = len(pool)
    cutoffs = sampler.cutoffs
    queue = sampler.queue
    total = 0.0
    for row in pool:
        total += weights[row]

    # The light buckets queue from the front, and the heavy ones from the back.
    light_count = 0
    first_heavy = count
    for bucket in range(count):
        cutoffs[bucket] = count * (weights[pool[bucket]] / total)
        sampler.aliases[bucket] = 0
        if cutoffs[bucket] < 1:
            queue[light_count] = bucket
            light_count += 1
        else:
            first_heavy -= 1
            queue[first_heavy] = bucket
    if not light_count:
        return

    # A heavy bucket that has given enough away becomes light, and is filled in its turn.
    for bucket in queue[: count - 1]:
        if first_heavy == count:
            break
        alias = queue[first_heavy]
        sampler.aliases[bucket] = alias
        cutoffs[alias] += cutoffs[bucket] - 1
        if cutoffs[alias] < 1:
            first_heavy += 1


@inlined
def _next_double(random_state: Ints) -> float:
    high = _next_bits(random_state, _HIGH_BITS)
    low = _next_bits(random_state, _LOW_BITS)
    return float((high << _LOW_BITS) + low) * _DOUBLE_UNIT


@inlined
def _next_bits(random_state: Ints, bit_count: int) -> int:
    state: int = (random_state[0] * _MULTIPLIER + _INCREMENT) & _STATE_MASK
    random_state[0] = state
    return state >> (_STATE_BITS - bit_count)
