"""Passes over a table of all 2ⁿ binary states, each in O(n 2ⁿ) steps.

Bit t of an entry's index is the variable at position t of the causal order. The pass for
position t pairs each `low` entry, where that bit is 0, with the `high` entry where it is 1.

`silence[2ᵗ + k]` is q_t, the probability that no link into position t fires when the earlier
positions are in state k. Indices are unsigned because numba then emits vector instructions.
"""

from collections.abc import Sequence

import numpy as np
from numba import uint64

from hiddencause.errors import InputError
from hiddencause.numerics.compiled import kernel

#: Fitting keeps about 2n tables of 2ⁿ doubles, which is 1.5 GB at this size.
MAX_TABLE_VARIABLES = 22


def require_table_fits(variables: int, purpose: str, remedy: str) -> None:
    if variables > MAX_TABLE_VARIABLES:
        raise InputError(
            f"{purpose} needs a table of all 2^{variables} states of {variables} variables, which "
            f"is too large for memory; the limit is {MAX_TABLE_VARIABLES} variables. {remedy}"
        )


def reorder(table: np.ndarray, order: Sequence[int] | np.ndarray) -> np.ndarray:
    """A new table whose bit t is bit `order[t]` of the given one."""
    return table.reshape((2,) * len(order), order="F").transpose(order).flatten(order="F")


@kernel
def reverse_bits(table: np.ndarray, out: np.ndarray) -> np.ndarray:
    """`reorder` for the reversed order, into `out`. It moves tiles, as whole cache lines."""
    size = int(np.log2(len(table)) + 0.5)
    edge = min(3, size // 2)
    ends, middles = _reversed_numbers(edge), _reversed_numbers(size - 2 * edge)
    for middle in range(len(middles)):
        for top in range(len(ends)):
            source = top << (size - edge) | middle << edge
            target = middles[middle] << edge | ends[top]
            for bottom in range(len(ends)):
                out[uint64(target | ends[bottom] << (size - edge))] = table[uint64(source | bottom)]
    return out


@kernel
def _reversed_numbers(bits: int) -> np.ndarray:
    numbers = np.zeros(1 << bits, dtype=np.intp)
    for number in range(1, len(numbers)):
        numbers[number] = numbers[number >> 1] >> 1 | (number & 1) << (bits - 1)
    return numbers


def state_values(variables: int) -> np.ndarray:
    """`[variable, state]`: whether the variable is 1 in that entry of a table."""
    return (np.arange(1 << variables) >> np.arange(variables)[:, None]) & 1 == 1


def switch_on(table: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """The distribution after bit t is ORed with its own coin of probability `chances[t]`."""
    matrices = np.array([[[1 - chance, 0], [chance, 1]] for chance in chances], dtype=float)
    return mix_bits(table, matrices)


@kernel
def mix_bits(table: np.ndarray, matrices: np.ndarray) -> np.ndarray:
    """Multiply every (low, high) pair of bit t by the 2 by 2 `matrices[t]`."""
    table = table.copy()
    # Two bits a pass, as moving the table costs more than the arithmetic.
    for position in range(0, len(matrices) - 1, 2):
        quarter = uint64(1 << position)
        first, second = matrices[position], matrices[position + 1]
        a, b, c, d = first[0, 0], first[0, 1], first[1, 0], first[1, 1]
        e, f, g, h = second[0, 0], second[0, 1], second[1, 0], second[1, 1]
        for block in range(len(table) >> (position + 2)):
            at0 = uint64(block << (position + 2))
            at1, at2, at3 = at0 + quarter, at0 + quarter + quarter, at0 + uint64(3) * quarter
            for state in range(quarter):
                w, x = table[at0 + state], table[at1 + state]
                y, z = table[at2 + state], table[at3 + state]
                w, x, y, z = a * w + b * x, c * w + d * x, a * y + b * z, c * y + d * z
                table[at0 + state], table[at2 + state] = e * w + f * y, g * w + h * y
                table[at1 + state], table[at3 + state] = e * x + f * z, g * x + h * z
    if len(matrices) % 2:
        half, last = uint64(len(table) >> 1), matrices[-1]
        for state in range(half):
            low, high = table[state], table[half + state]
            table[state] = last[0, 0] * low + last[0, 1] * high
            table[half + state] = last[1, 0] * low + last[1, 1] * high
    return table


@kernel
def silence_table(strengths: np.ndarray) -> np.ndarray:
    """Every q_t, from `strengths[value, source, target]` of links active at that source value."""
    variables = strengths.shape[1]
    silence = np.ones(1 << variables)
    for target in range(variables):
        start = uint64(1 << target)
        for source in range(target):
            known = uint64(1 << source)
            if_off, if_on = 1 - strengths[0, source, target], 1 - strengths[1, source, target]
            for state in range(known):
                silence[start + known + state] = silence[start + state] * if_on
                silence[start + state] *= if_off
    return silence


@kernel
def forward_step(
    before: np.ndarray, after: np.ndarray, silence: np.ndarray, position: int, randomised: bool
) -> None:
    """Turn one bit from the disturbance E_t into the variable X_t."""
    half = uint64(1 << position)
    for block in range(len(before) >> (position + 1)):
        low = uint64(block << (position + 1))
        high = low + half
        if randomised:
            for state in range(half):
                coin = 0.5 * (before[low + state] + before[high + state])
                after[low + state] = coin
                after[high + state] = coin
        else:
            for state in range(half):
                undisturbed, q = before[low + state], silence[half + state]
                after[high + state] = before[high + state] + (1 - q) * undisturbed
                after[low + state] = q * undisturbed


def forward(disturbances: np.ndarray, silence: np.ndarray, randomised: np.ndarray) -> np.ndarray:
    """P(X) from P(E), when fair coins set the randomised positions."""
    table, spare = disturbances.astype(float), np.empty(len(disturbances))
    for position, is_randomised in enumerate(randomised):
        forward_step(table, spare, silence, position, bool(is_randomised))
        table, spare = spare, table
    return table


def inverse(passive: np.ndarray, silence: np.ndarray) -> np.ndarray:
    """P(E) from the passive P(X). Sampling noise can make entries negative."""
    table = passive.astype(float)
    for position in reversed(range(len(table).bit_length() - 1)):
        half = 1 << position
        pairs, q = table.reshape(-1, 2, half), silence[half : 2 * half]
        pairs[:, 0] /= q
        pairs[:, 1] -= (1 - q) * pairs[:, 0]
    return table
