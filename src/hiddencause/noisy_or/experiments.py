"""Binary data from several experiments, packed 64 rows to a machine word."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numba import uint64

from hiddencause.noisy_or.transforms import state_values
from hiddencause.numerics.compiled import kernel

NOBODY = np.empty(0, dtype=np.intp)
#: Two randomised columns this many standard errors from independence did not get separate coins.
_TIED_Z = 6.0


@dataclass(frozen=True, eq=False)
class Experiments:
    """Passive observation counts as the experiment that randomises nothing."""

    variables: tuple[str, ...]
    #: `[experiment, variable]`
    randomised: np.ndarray
    #: Stored rows in each experiment.
    sizes: np.ndarray
    #: `[variable, word]`; each experiment begins a new word.
    bits: np.ndarray
    #: How many observations each bit of each word stands for; empty when it is always one.
    weights: np.ndarray

    @classmethod
    def from_values(
        cls, variables: Sequence[str], runs: Iterable[tuple[Sequence[int], np.ndarray]]
    ) -> Self:
        """From the randomised variables and the `[variable, row]` values of each experiment."""
        randomised, sizes, words = [], [], []
        for chosen, values in runs:
            randomised.append(np.isin(np.arange(len(variables)), chosen))
            sizes.append(values.shape[1])
            padded = np.pad(values, ((0, 0), (0, -values.shape[1] % 64)))
            packed = np.packbits(padded, axis=1, bitorder="little")
            words.append(np.ascontiguousarray(packed).view(np.uint64))
        bits = np.concatenate(words, axis=1)
        return cls(tuple(variables), np.array(randomised), np.array(sizes), bits, np.empty(0))

    @classmethod
    def from_counts(
        cls, variables: Sequence[str], counts: Mapping[tuple[int, ...], np.ndarray]
    ) -> Self:
        """From a table of state counts for each randomised set. Counts may be fractional."""
        states = state_values(len(variables))
        plain = cls.from_values(variables, ((chosen, states) for chosen in counts))
        weights = np.concatenate([np.pad(each, (0, -len(each) % 64)) for each in counts.values()])
        return cls(plain.variables, plain.randomised, plain.sizes, plain.bits, weights * 1.0)

    def among(self, kept: np.ndarray) -> Self:
        """The same rows with only the listed variables."""
        names = tuple(self.variables[variable] for variable in kept)
        randomised = np.ascontiguousarray(self.randomised[:, kept])
        return type(self)(names, randomised, self.sizes, self.bits[kept], self.weights)

    @property
    def rows(self) -> float:
        return float(self.weights.sum() if len(self.weights) else self.sizes.sum())

    @property
    def has_passive_rows(self) -> bool:
        return not self.randomised.any(axis=1).all()

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Each experiment's randomised flags, `[variable, row]` values and row weights."""
        for randomised, size, start, stop in zip(
            self.randomised, self.sizes, self._starts, self._starts[1:], strict=False
        ):
            packed = np.ascontiguousarray(self.bits[:, start:stop]).view(np.uint8)
            values = np.unpackbits(packed, axis=1, count=size, bitorder="little").view(bool)
            weights = self.weights[64 * start :][:size] if len(self.weights) else np.ones(size)
            yield randomised, values, weights

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(-(-self.sizes // 64))])

    @cached_property
    def contrasted(self) -> np.ndarray:
        """`[experiment, variable]`: randomised to both values, by a coin of its own."""
        contrasted = self.randomised.copy()
        for flags, (randomised, values, weights) in zip(contrasted, self, strict=True):
            total, chosen = weights.sum(), values[randomised]
            varies = (chosen @ weights > 0) & (~chosen @ weights > 0)
            centred = chosen - (chosen @ weights / total)[:, None]
            covariance = (centred * weights) @ centred.T
            variance = covariance.diagonal() * varies
            product = np.outer(variance, variance)
            tied = (covariance**2 * total > _TIED_Z**2 * product) & (product > 0)
            np.fill_diagonal(tied, False)
            flags[randomised] = varies & ~tied.any(axis=1)
        return contrasted

    def covered(self) -> np.ndarray:
        """`[i, j]`: whether some experiment randomises i and leaves j alone."""
        return self.contrasted.T.astype(np.float32) @ ~self.randomised > 0

    def tally(
        self, source: int, target: int, blockers: np.ndarray = NOBODY, split: int = -1
    ) -> np.ndarray:
        """Count rows by the source's value, in the experiments that cover (source, target).

        Only rows in which every blocker that was left alone is 0 count. The result is
        `[stratum, value of source, (rows, rows with target 0)]`. Each experiment is one
        stratum, or two if `split` names a variable.
        """
        layout = (self.bits, self.weights, self._starts, self.sizes)
        return _tally(*layout, self.randomised, self.contrasted, source, target, blockers, split)


@kernel
def _tally(
    bits: np.ndarray,
    weights: np.ndarray,
    starts: np.ndarray,
    sizes: np.ndarray,
    randomised: np.ndarray,
    contrasted: np.ndarray,
    source: int,
    target: int,
    blockers: np.ndarray,
    split: int,
) -> np.ndarray:
    covering = [e for e in range(len(sizes)) if contrasted[e, source] and not randomised[e, target]]
    sides = 1 if split < 0 else 2
    counts = np.zeros((sides * len(covering), 2, 2))
    for number, experiment in enumerate(covering):
        for word in range(starts[experiment], starts[experiment + 1]):
            padding = max(0, 64 * (word + 1 - starts[experiment]) - sizes[experiment])
            kept = ~uint64(0) >> uint64(padding)
            for blocker in blockers:
                if not randomised[experiment, blocker]:
                    kept &= ~bits[blocker, word]
            for side in range(sides):
                stratum, rows = sides * number + side, kept
                if split >= 0:
                    rows &= bits[split, word] if side else ~bits[split, word]
                for value in range(2):
                    arm = rows & (bits[source, word] if value else ~bits[source, word])
                    zeros = arm & ~bits[target, word]
                    if len(weights) == 0:
                        counts[stratum, value, 0] += _set_bits(arm)
                        counts[stratum, value, 1] += _set_bits(zeros)
                        continue
                    for bit in range(64):
                        weight = weights[64 * word + bit]
                        counts[stratum, value, 0] += weight * (arm >> uint64(bit) & uint64(1))
                        counts[stratum, value, 1] += weight * (zeros >> uint64(bit) & uint64(1))
    return counts


@kernel
def _set_bits(word: np.uint64) -> int:
    count = 0
    while word:  # LLVM recognises this loop and emits one instruction.
        word &= word - uint64(1)
        count += 1
    return count
