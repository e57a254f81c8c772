"""Sort CDHC's misses: did the search fail, or does the score prefer a wrong model?

    python benchmarks/cdhc_misses.py hubs --confounders 5 --children 5 --tables 20

Each table is searched twice, as usual and from the true graph. If the second search ends with a
shorter code, the first one failed. Its F1 confounded is about the most that the score allows.
"""

import argparse

import numpy as np

from hiddencause.cdhc.model.posterior import adopt_graph, confounders_of, expected_regressors
from hiddencause.cdhc.model.refit import FROZEN, STEPWISE
from hiddencause.cdhc.premises import constraints_of
from hiddencause.cdhc.prepare.design import prepare
from hiddencause.cdhc.search.calibration import refitted, with_best_error, with_error
from hiddencause.cdhc.search.fitter import Fitter
from hiddencause.cdhc.search.moves import add_cause_with_rows
from hiddencause.cdhc.search.starts import shortest_model
from hiddencause.cdhc.search.verdict import judge
from hiddencause.cdhc.variant import Variant
from hiddencause.datasets.synthetic import simulate
from hiddencause.knowledge import Knowledge
from hiddencause.learners.equivalence import causal_order
from hiddencause.metrics.scores import score
from hiddencause.network import Confounder, Network


def true_model(fitter, names, truth):
    """The true graph with fitted weights."""
    dag = np.zeros((len(names), len(names)), bool)
    for edge in truth.edges:
        dag[names.index(edge.source), names.index(edge.target)] = True
    model = fitter.built(fitter.empty_parameters(), fitter.observed.rows)
    model.order[:] = causal_order(dag)

    def restore_edges():
        chosen = model.weights.copy()
        chosen[:, : len(names)] = dag.T
        adopt_graph(model, expected_regressors(model), fitter.families(model), chosen)

    restore_edges()
    for confounder in truth.confounders:
        members = np.isin(names, confounder.children)
        rows = model.weights[members]
        add_cause_with_rows(model, np.flatnonzero(members), rows, len(model.position) - 1)
        model = fitter.renewed(model)
    model.position[:] = FROZEN
    fitter.polish(model, fitter.everywhere, STEPWISE, 50, 0.01)
    return with_best_error(fitter, with_error(fitter, refitted(fitter, fitter.renewed(model))))


def compare(dataset):
    """F1 confounded of both searches, and the nats by which the usual one is longer."""
    design, m = prepare(dataset.table.to_numpy()), dataset.table.shape[1]
    names = list(dataset.table.columns[design.columns[:m]])
    unconstrained = constraints_of(Knowledge(), names, np.zeros(m, bool))
    fitter = Fitter(design, unconstrained, Variant(), seed=0)
    from_truth = judge(fitter, true_model(fitter, names, dataset.truth))
    models = [shortest_model(fitter).verdict.model, from_truth.model]
    scores = []
    for model in models:
        sets = [tuple(np.array(names)[mask].tolist()) for mask in confounders_of(model).values()]
        answer = Network(tuple(names), confounders=tuple(map(Confounder, sets)))
        scores.append(score(dataset.truth, answer)["f1_conf"])
    return *scores, fitter.score(models[0]) - fitter.score(models[1])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("generator")
    parser.add_argument("--tables", type=int, default=20)
    for setting in ("variables", "rows", "confounders", "children"):
        parser.add_argument(f"--{setting}", type=int, default=argparse.SUPPRESS)
    settings = vars(parser.parse_args())
    generator, tables = settings.pop("generator"), settings.pop("tables")
    results = [compare(simulate(generator, number, **settings)) for number in range(tables)]
    found, from_truth, longer = np.array(results).T
    failed = (longer > 2) & (from_truth > found)
    print(f"F1 confounded {found.mean():.3f}; started from the truth {from_truth.mean():.3f}")
    print(f"Lost by the search: {(from_truth - found)[failed].sum() / tables:.3f}", end=" ")
    print(f"on tables {np.flatnonzero(failed).tolist()}")
    print(f"Lost by the score: {1 - np.where(failed, from_truth, found).mean():.3f}")
