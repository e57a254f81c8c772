"""Hidden values for the user's rows, from those of the rows that a method was given instead."""

from dataclasses import replace

import numpy as np

from hiddencause.network import Confounder, Network


def carried_over(
    network: Network, fitted: np.ndarray, rows: np.ndarray, adjusted: np.ndarray | None = None
) -> Network:
    """A normal cause is linear in the row, so the same weights apply to the `rows`.

    Groups are assigned by the `adjusted` rows, if the `fitted` ones lost their subject or trend.
    """
    means, deviations = fitted.mean(axis=0), fitted.std(axis=0) + 1e-300
    scores = (fitted - means) / deviations

    def carried(values: np.ndarray | None, causes: tuple[Confounder, ...]) -> np.ndarray | None:
        if values is None or not causes:
            return None
        centre = values.mean(axis=0)
        weights = np.linalg.lstsq(scores, values - centre, rcond=1e-9)[0]
        result = (rows - means) / deviations @ weights + centre
        for at, cause in enumerate(causes):
            if cause.kind == "groups":
                others = ((rows if adjusted is None else adjusted) - means) / deviations
                result[:, at] = _likeliest_groups(scores, values[:, at].astype(int), others)
            elif adjusted is not None:
                # The rows vary more than the fitted ones did.
                result[:, at] -= result[:, at].mean()
                result[:, at] *= values[:, at].std() / result[:, at].std()
        return result

    return replace(
        network,
        hidden_values=carried(network.hidden_values, network.confounders),
        undecided_values=carried(network.undecided_values, network.undecided),
    )


def _likeliest_groups(scores: np.ndarray, labels: np.ndarray, others: np.ndarray) -> np.ndarray:
    """By linear discriminant analysis."""
    shares = np.bincount(labels) / len(labels)
    means = np.array([scores[labels == group].mean(axis=0) for group in range(len(shares))])
    within = np.cov(scores - means[labels], rowvar=False)
    slopes = np.linalg.solve(within + np.eye(len(within)) / len(scores), means.T)
    return (others @ slopes - (means * slopes.T).sum(axis=1) / 2 + np.log(shares)).argmax(axis=1)
