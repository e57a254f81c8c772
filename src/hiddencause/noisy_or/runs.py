"""The rows of several experiments, packed 64 to a machine word, and counting them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numba import uint64

from hiddencause.numerics.compiled import kernel


class Run(NamedTuple):
    """The rows of one experiment."""

    #: Flags of the variables that were set, whether by a coin or to one value throughout.
    randomised: np.ndarray
    #: `[variable, row]`; False in an empty cell.
    values: np.ndarray
    #: How many observations each row stands for.
    weights: np.ndarray
    #: `[variable, row]`: whether the cell is filled.
    known: np.ndarray

    @classmethod
    def complete(cls, randomised: np.ndarray, values: np.ndarray) -> Self:
        """Single observations without gaps."""
        return cls(
            randomised, values, np.ones(values.shape[1]), np.broadcast_to(True, values.shape)
        )

    def where(self, rows: np.ndarray) -> Self:
        return type(self)(
            self.randomised, self.values[:, rows], self.weights[rows], self.known[:, rows]
        )


@dataclass(frozen=True, eq=False)
class PackedRuns:
    #: `[run, variable]`
    randomised: np.ndarray
    #: Stored rows in each run.
    sizes: np.ndarray
    #: `[variable, word]`; each run begins a new word.
    bits: np.ndarray
    #: The empty cells, laid out like `bits`; it has no words if there are none.
    gaps: np.ndarray
    #: How many observations each bit of each word stands for; empty when it is always one.
    weights: np.ndarray

    @classmethod
    def of(cls, runs: Iterable[Run]) -> Self:
        randomised, words, gaps, weights = [], [], [], []
        for run in runs:
            randomised.append(run.randomised)
            words.append(_packed(run.values))
            gaps.append(None if run.known.all() else _packed(~run.known))
            weights.append(run.weights)
        bits = np.concatenate(words, axis=1)
        all_gaps, all_weights = np.empty((len(bits), 0), dtype=np.uint64), np.empty(0)
        if any(each is not None for each in gaps):
            both = zip(gaps, words, strict=True)
            all_gaps = np.hstack([0 * word if each is None else each for each, word in both])
        if any((each != 1).any() for each in weights):
            all_weights = np.concatenate([np.pad(each, (0, -len(each) % 64)) for each in weights])
        sizes = np.array([len(each) for each in weights])
        return cls(np.array(randomised), sizes, bits, all_gaps, all_weights * 1.0)

    def among(self, kept: np.ndarray) -> Self:
        """The same rows with only the listed variables."""
        randomised = np.ascontiguousarray(self.randomised[:, kept])
        return replace(self, randomised=randomised, bits=self.bits[kept], gaps=self.gaps[kept])

    def __iter__(self) -> Iterator[Run]:
        for randomised, size, start, stop in zip(
            self.randomised, self.sizes, self._starts, self._starts[1:], strict=False
        ):
            run = Run.complete(randomised, _unpacked(self.bits[:, start:stop], size))
            if self.weights.size:
                run = run._replace(weights=self.weights[64 * start :][:size])
            if self.gaps.size:
                run = run._replace(known=~_unpacked(self.gaps[:, start:stop], size))
            yield run

    @cached_property
    def _starts(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(-(-self.sizes // 64))])

    def count(
        self,
        pairs: np.ndarray,
        source: int,
        target: int,
        blockers: np.ndarray,
        split: int = -1,
        apart: bool = False,
    ) -> np.ndarray:
        """Count by the source's value, in each of the `pairs` of runs that leaves the target alone.

        The result is `[stratum, arm, kind]`. A pair, which may name one run twice, is one stratum,
        or two if `split` names a variable. The arm is the source's value, plus 2 in a pair's second
        run if they are kept `apart`. The kinds are the rows in which every blocker that was left
        alone is 0; those of them whose target is 0; and all rows. A row counts only if it shows
        all these variables.
        """
        layout = (self.bits, self.gaps, self.weights, self._starts, self.sizes, self.randomised)
        return _count(*layout, pairs, source, target, blockers, split, apart)


def _packed(flags: np.ndarray) -> np.ndarray:
    padded = np.pad(flags, ((0, 0), (0, -flags.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(padded, axis=1, bitorder="little")).view(np.uint64)


def _unpacked(words: np.ndarray, size: int) -> np.ndarray:
    packed = np.ascontiguousarray(words).view(np.uint8)
    return np.unpackbits(packed, axis=1, count=size, bitorder="little").view(bool)


@kernel
def _count(
    bits: np.ndarray,
    gaps: np.ndarray,
    weights: np.ndarray,
    starts: np.ndarray,
    sizes: np.ndarray,
    randomised: np.ndarray,
    pairs: np.ndarray,
    source: int,
    target: int,
    blockers: np.ndarray,
    split: int,
    apart: bool,
) -> np.ndarray:
    covering = [pair for pair in range(len(pairs)) if not randomised[pairs[pair, 0], target]]
    sides = 1 if split < 0 else 2
    counts = np.zeros((sides * len(covering), 4 if apart else 2, 3))
    for number, pair in enumerate(covering):
        for member in range(1 if pairs[pair, 0] == pairs[pair, 1] else 2):
            run = pairs[pair, member]
            for word in range(starts[run], starts[run + 1]):
                padding = max(0, 64 * (word + 1 - starts[run]) - sizes[run])
                shown, blocked = ~uint64(0) >> uint64(padding), ~uint64(0)
                for blocker in blockers:
                    if not randomised[run, blocker]:
                        blocked &= ~bits[blocker, word]
                if gaps.size:
                    for variable in (source, target, target if split < 0 else split):
                        shown &= ~gaps[variable, word]
                    for blocker in blockers:
                        shown &= ~gaps[blocker, word]
                for side in range(sides):
                    stratum, rows = sides * number + side, shown
                    if split >= 0:
                        rows &= bits[split, word] if side else ~bits[split, word]
                    for value in range(2):
                        arm = value + 2 * member * apart
                        every = rows & (bits[source, word] if value else ~bits[source, word])
                        kinds = (every & blocked, every & blocked & ~bits[target, word], every)
                        for kind in range(3):
                            if len(weights) == 0:
                                counts[stratum, arm, kind] += _set_bits(kinds[kind])
                                continue
                            for bit in range(64):
                                is_set = kinds[kind] >> uint64(bit) & uint64(1)
                                counts[stratum, arm, kind] += weights[64 * word + bit] * is_set
    return counts


@kernel
def _set_bits(word: np.uint64) -> int:
    count = 0
    while word:  # LLVM recognises this loop and emits one instruction.
        word &= word - uint64(1)
        count += 1
    return count
