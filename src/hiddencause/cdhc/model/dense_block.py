"""A second code for a tight group: any covariance at all, with no graph.

A graph for a nearly complete group pays for one choice among very many that fit about as well, and
drops the weak edges. A cause with a few edges can undercut that by chance. Here the covariance of
the group, given its parents outside, is instead a draw around independence, as in `approximation`.
"""

import math

import numpy as np

from hiddencause.cdhc.model.approximation import shortest_draw
from hiddencause.cdhc.model.code import structure_length
from hiddencause.cdhc.model.posterior import Model, expected_regressors, observed_dag, owned_by


def dense_block_saving(model: Model, nodes: np.ndarray, needed: float) -> float:
    """Nats that this code saves on the best group it finds that holds most of `nodes`.

    The search gives up once the saving is more than `needed`, or cannot be expected to get there.
    """
    dag, code = observed_dag(model), _DenseCode(model)
    ties, labels = dag | dag.T, set(model.blocks[nodes].tolist()) - {-1}
    groups, members, most = [nodes, *(model.blocks == label for label in labels)], nodes, -np.inf
    while groups := [group for group in groups if 2 * (group & nodes).sum() > nodes.sum()]:
        savings = [round(code.saving(group), 2) for group in groups]
        if max(savings) <= most:
            break
        members, most = groups[np.argmax(savings)], max(savings)
        # Each further member brings a few edges, on each of which about a nat can be saved.
        if most > needed or most + ties[members][:, ~members].sum() + members.sum() < needed:
            break
        near = np.flatnonzero(members | ties[members].any(axis=0))
        groups = [members ^ (np.arange(len(nodes)) == node) for node in near]
    return most


class _DenseCode:
    def __init__(self, model: Model) -> None:
        self.model, self.gram = model, expected_regressors(model).gram
        self.structure = structure_length(model)

    def saving(self, members: np.ndarray) -> float:
        model, rows, size = self.model, self.model.data.rows, int(members.sum())
        nodes = np.flatnonzero(members)
        inside = np.flatnonzero(owned_by(model, members))
        without = model._replace(
            equations=model.equations.copy(), blocks=np.where(members, -1, model.blocks)
        )
        without.equations[np.ix_(nodes, inside)] = 0

        edges = np.count_nonzero(model.equations[np.ix_(nodes, inside)])
        noises = self._residual_covariance(model, nodes).diagonal()
        sparse = rows / 2 * (np.log(noises) + 1).sum() + (size + edges) * math.log(rows) / 2

        covariance = self._residual_covariance(without, nodes)
        deviations = np.sqrt(covariance.diagonal())
        eigenvalues = np.linalg.eigvalsh(covariance / np.outer(deviations, deviations))
        dense = shortest_draw(eigenvalues, rows, size, False)[0] + rows * np.log(deviations).sum()
        dense += math.log(math.comb(int((without.blocks < 0).sum()), size))
        return sparse + self.structure - dense - structure_length(without)

    def _residual_covariance(self, model: Model, nodes: np.ndarray) -> np.ndarray:
        to_residuals = -model.equations[nodes]
        to_residuals[np.arange(len(nodes)), nodes] = 1
        covariance = to_residuals @ self.gram @ to_residuals.T
        # The Gram matrix can round a tiny variance to less than nothing.
        return covariance + np.diag(np.maximum(1e-15 - covariance.diagonal(), 0))
