"""Which rows differ in how one variable was set, and in nothing else.

Each experiment is cut into blocks, by its exogenous variables and by whatever was set without a
coin of its own. A source then has *arms*: a block in which it has a coin, or two blocks that hold
it at 0 and at 1. It also has *controls*: a block that holds it, and one that leaves it alone.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from hiddencause.noisy_or.runs import PackedRuns, Run

#: Two columns, or two rates, this many standard errors apart are not so by chance.
_CLEAR_Z = 6.0
#: A variable with fewer rows than this share at one value is held at the other, but for slips.
_SLIPS = 0.05
#: More such variables in one experiment are unfair coins, and cutting by them would leave crumbs.
_MOST_SLIPPING = 4
_COIN = -1

#: The variables that are set in a block, each with its value or `_COIN`.
Setting = frozenset[tuple[int, int]]


class _Block(NamedTuple):
    setting: Setting
    rows: float
    #: Observations of each variable at 0 and at 1.
    zeros: np.ndarray
    ones: np.ndarray


class Comparisons:
    def __init__(self, runs: PackedRuns, exogenous: np.ndarray) -> None:
        coins, tied = np.array([_coins(run, exogenous) for run in runs]).swapaxes(0, 1)
        self._tied = tied.any(axis=0)
        is_cut = any(
            (run & ~own).any() for run, own in zip(runs.randomised | exogenous, coins, strict=True)
        )
        blocks: list[_Block] = []
        parts: list[Run] = []
        for run, own in zip(runs, coins, strict=True):
            for setting, part in _cut(run, own, exogenous):
                ones = _total(part.values, part.weights)
                zeros = _total(part.known & ~part.values, part.weights)
                blocks.append(_Block(setting, part.weights.sum(), zeros, ones))
                parts += [part] * is_cut
        #: The blocks, as runs.
        self.runs = PackedRuns.of(parts) if is_cut else runs
        #: `[block, variable]`: the observations that are 1, and those that are not empty.
        self.ones = np.array([block.ones for block in blocks])
        self.shown = self.ones + [block.zeros for block in blocks]
        #: Blocks have the same number if their exogenous variables agree.
        self.populations = np.unique((self.ones > 0) & exogenous, axis=0, return_inverse=True)[1]
        arms, controls = _match(blocks, len(exogenous))
        #: For each source, `[pair, 2]` numbers of blocks.
        self.arms = [np.array(pairs, dtype=np.intp).reshape(-1, 2) for pairs in arms]
        self.controls = [np.array(pairs, dtype=np.intp).reshape(-1, 2) for pairs in controls]
        #: Flags of the variables that some experiment sets by a coin.
        self.tossed = np.any(coins, axis=0)
        shown = (self.shown > 0) & ~self.runs.randomised
        #: `[i, j]`: whether some comparison of i leaves j alone and shows it.
        self.covered = np.array(
            [
                shown[np.vstack(pairs)].all(axis=1).any(axis=0)
                for pairs in zip(self.arms, self.controls, strict=True)
            ]
        )

    def is_balanced(self, variables: Iterable[int]) -> bool:
        """Whether these were set without regard to each other or to an exogenous variable."""
        return not self._tied[list(variables)].any()


def _total(flags: np.ndarray, weights: np.ndarray) -> np.ndarray:
    if (weights == 1).all():
        return np.bitwise_count(np.packbits(flags, axis=1)).sum(axis=1, dtype=float)
    return flags @ weights


def _coins(run: Run, exogenous: np.ndarray) -> np.ndarray:
    """Flags of the variables that were set by coins of their own, and of those tied to another."""
    listed = np.flatnonzero(run.randomised | exogenous)
    chosen, weights, total = run.values[listed], run.weights, run.weights.sum()
    rarer = np.minimum(chosen @ weights, ~chosen @ weights) / total
    centred = chosen - (chosen @ weights / total)[:, None]
    covariance = (centred * weights) @ centred.T
    variance = covariance.diagonal() * (rarer > 0)
    product = np.outer(variance, variance)
    tied = (covariance**2 * total > _CLEAR_Z**2 * product) & (product > 0)
    np.fill_diagonal(tied, False)
    slipping = (rarer > 0) & (rarer < _SLIPS)
    held = (rarer == 0) | (slipping & (slipping.sum() <= _MOST_SLIPPING))
    flags = np.zeros((2, len(exogenous)), dtype=bool)
    flags[:, listed] = ~held & ~tied.any(axis=1) & ~exogenous[listed], tied.any(axis=1)
    return flags


def _cut(run: Run, coins: np.ndarray, exogenous: np.ndarray) -> Iterator[tuple[Setting, Run]]:
    tossed = frozenset((variable, _COIN) for variable in np.flatnonzero(coins).tolist())
    fixed = np.flatnonzero((run.randomised | exogenous) & ~coins)
    if not fixed.size:
        yield tossed, run
        return
    run = run._replace(randomised=run.randomised | exogenous)
    usable = np.flatnonzero(run.known[fixed].all(axis=0) & (run.weights > 0))
    patterns, which = np.unique(run.values[np.ix_(fixed, usable)], axis=1, return_inverse=True)
    for number, pattern in enumerate(patterns.T.astype(int).tolist()):
        setting = tossed.union(zip(fixed.tolist(), pattern, strict=True))
        yield setting, run.where(usable[which == number])


def _match(
    blocks: list[_Block], variables: int
) -> tuple[list[list[tuple[int, int]]], list[list[tuple[int, int]]]]:
    """Each source's arms, and its controls for the value that it was more often held at."""
    numbers = {block.setting: number for number, block in enumerate(blocks)}
    arms: list[list[tuple[int, int]]] = [[] for _ in range(variables)]
    controls: list[tuple[list[tuple[int, int]], ...]] = [([], []) for _ in range(variables)]
    for number, block in enumerate(blocks):
        for source, value in block.setting:
            if value == _COIN:
                arms[source].append((number, number))
                continue
            others = block.setting - {(source, value)}
            on, alone = numbers.get(others | {(source, 1)}), numbers.get(others)
            if value == 0 and on is not None and _coins_agree(block, blocks[on]):
                arms[source].append((number, on))
            if alone is not None and _coins_agree(block, blocks[alone]):
                # Holding a variable at the value that it always has changes nothing.
                changed = blocks[alone].zeros if value else blocks[alone].ones
                controls[source][value].extend([(number, alone)] * bool(changed[source]))

    def rows(pairs: list[tuple[int, int]]) -> float:
        return sum(blocks[held].rows for held, _ in pairs)

    return arms, [max(by_value, key=rows) for by_value in controls]


def _coins_agree(first: _Block, second: _Block) -> bool:
    tossed = [variable for variable, value in first.setting if value == _COIN]
    difference = first.ones[tossed] / first.rows - second.ones[tossed] / second.rows
    # Half the usual margin, since here a difference is a bias and not only a loss of rows.
    margin = _CLEAR_Z / 2 * np.sqrt((1 / first.rows + 1 / second.rows) / 4)
    return bool((np.abs(difference) < margin).all())
