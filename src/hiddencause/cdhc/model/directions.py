"""Which arrows the data decide clearly.

That all equivalent graphs share an arrow is not enough: another order of the nodes may be only a
little longer, and win in the next sample. So the order is searched again on covariances that
another sample could have given, and an arrow stays only if it keeps coming back.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hiddencause.cdhc.model.posterior import Model, expected_regressors
from hiddencause.inference.equivalence import equivalence_class
from hiddencause.learners.families import Families
from hiddencause.learners.regression import Regressors
from hiddencause.learners.reinsertion import search_orders
from hiddencause.network import Network

#: An arrow loses its head if more than this share of the draws that keep its link turn it round.
_MOST_TURNED, _DRAWS = 0.25, 10


def with_clear_arrows(
    network: Network, model: Model, families: Families, names: Sequence[str]
) -> Network:
    """`names` are those of the model's nodes. Its prices keep the search within prior knowledge."""
    if all(edge.kind != "-->" for edge in network.edges):
        return network
    linked, turned = np.zeros((2, len(names), len(names)), int)
    for arcs in _other_graphs(model, families):
        linked += arcs | arcs.T
        turned += arcs.T & ~arcs
    unclear = {(names[a], names[b]) for a, b in np.argwhere(turned > _MOST_TURNED * linked)}
    edges = (
        replace(e, kind="---") if (e.source, e.target) in unclear else e for e in network.edges
    )
    return replace(network, edges=tuple(edges))


def _other_graphs(model: Model, families: Families) -> Iterator[np.ndarray]:
    """The equivalence class [cause, effect] that the search reaches from the model in each draw."""
    data, m = expected_regressors(model), len(model.order)
    hidden, owners = data.owner < 0, data.owner.copy()
    owners[hidden] = m + np.arange(hidden.sum())
    roots, everywhere = np.arange(m + hidden.sum()) >= m, np.ones(m, bool)
    for sample in _other_samples(data):
        found = search_orders(sample, families, model.order.copy(), model.weights, everywhere, 0, 0)
        effects, regressors = np.nonzero(found)
        dag = np.zeros((len(roots), len(roots)), bool)
        dag[owners[regressors], effects] = True
        yield equivalence_class(dag, roots)[:m, :m]


def _other_samples(data: Regressors) -> Iterator[Regressors]:
    """Wishart draws around the expected covariance of nodes, curves and causes."""
    size, rows = len(data.gram), round(data.rows)
    variances, directions = np.linalg.eigh(data.spread)
    doubt = np.pad(directions * np.sqrt(variances.clip(0)), ((size - len(variances), 0), (0, 0)))
    root = np.asarray(np.linalg.qr(np.hstack([data.vectors, doubt]).T, mode="r"))
    # The same draws must meet the same table, whatever the signs of its columns.
    root *= np.where(root.diagonal() * data.gram[0, : len(root)] < 0, -1, 1)[:, None]
    random, length = np.random.default_rng(0), min(len(root), rows)
    for _ in range(_DRAWS):
        # Bartlett's decomposition.
        mixing = np.triu(random.standard_normal((length, len(root))))
        np.fill_diagonal(mixing, np.sqrt(random.chisquare(rows - np.arange(length))))
        vectors = root.T @ mixing.T / np.sqrt(rows)
        yield data._replace(vectors=vectors, gram=vectors @ vectors.T, spread=np.zeros((0, 0)))
