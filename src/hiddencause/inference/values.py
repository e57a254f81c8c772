"""The hidden values of rows, given the cells that they have."""

import numpy as np
import pandas as pd

from hiddencause.inference.refit import Refit
from hiddencause.tables.conditioning import Gaussian, condition


def hidden_values(refit: Refit, rows: pd.DataFrame) -> np.ndarray:
    """[row, confounder]: E[Z | X], and for a grouping the likeliest label unless `rows` has it."""
    for name in refit.causes:
        if name not in refit.hidden and name not in rows:
            rows = rows.assign(**{name: _likeliest_group(refit, rows, name)})
    model = _gaussian(refit, np.ones(refit.columns, bool))
    amounts = _shocks(_scores(refit, rows), model) @ _readings(refit, model)
    values = [
        amounts[:, refit.hidden.index(name)] if name in refit.hidden else rows[name].astype(float)
        for name in refit.causes
    ]
    return np.reshape(values, (len(values), len(rows))).T


def reliabilities(refit: Refit) -> pd.Series:
    """The share of each normal cause's variance that a complete row reveals."""
    readings = _readings(refit, _gaussian(refit, np.ones(refit.columns, bool)))
    shares = pd.Series((readings**2).sum(axis=0), refit.hidden, float)
    return shares.reindex(list(refit.causes))


def _likeliest_group(refit: Refit, rows: pd.DataFrame, name: str) -> np.ndarray:
    given, shares = refit.model.paths.given, refit.sample.shares[name]
    whole, part = _gaussian(refit, np.ones_like(given)), _gaussian(refit, given)
    lengths = []
    for label, share in shares.items():
        # Under a wrong label, the very cells that tell the groups apart would look wild.
        scores = _scores(refit, rows.assign(**{name: label}), tame=False)
        # A label is no normal variable, so its share takes the place of the given columns' density.
        squares = (_shocks(scores, whole) ** 2).sum(axis=1)
        squares -= (_shocks(scores[:, given], part) ** 2).sum(axis=1)
        lengths.append(squares / 2 - np.log(share))
    return shares.index.to_numpy()[np.argmin(lengths, axis=0)]


def _scores(refit: Refit, rows: pd.DataFrame, tame: bool = True) -> np.ndarray:
    assert refit.sample.encode is not None
    return refit.sample.encode(rows, tame) / refit.units[: refit.columns]


def _gaussian(refit: Refit, columns: np.ndarray) -> Gaussian:
    root = np.asarray(np.linalg.qr(refit.model.column_root[:, columns], mode="r"))
    return Gaussian(np.zeros(len(root)), root)


def _shocks(scores: np.ndarray, model: Gaussian) -> np.ndarray:
    if not np.isnan(scores).any():
        return scores @ model.whitener
    return np.vstack([block.shocks for block in condition(scores, model)])


def _readings(refit: Refit, model: Gaussian) -> np.ndarray:
    """The covariance of each shock with each normal cause."""
    root = refit.model.root
    return (root[:, : refit.columns] @ model.whitener).T @ root[:, refit.columns :]
