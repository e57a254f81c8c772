"""Our rival methods against their originals: python benchmarks/rivals.py [PART ...]

The parts are ges, notears, dcd, 3off2, gfci (needs tetrad-port), solvers, ranks, and scaling and
lrps (which need the published data). Times are CPU seconds on one thread, without compilation.
"""

import runpy
import sys
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from causallearn.search.ScoreBased.GES import ges as causal_learn_ges
from threadpoolctl import threadpool_limits

from hiddencause.datasets.real_index import TASKS
from hiddencause.datasets.real_tables import real_table
from hiddencause.datasets.reged import reged_tasks
from hiddencause.datasets.sos import sos_experiments
from hiddencause.datasets.synthetic import simulate
from hiddencause.learners.equivalence import extend
from hiddencause.learners.ges import ges
from hiddencause.learners.least_squares import bic
from hiddencause.learners.moments import Moments
from hiddencause.learners.notears import THRESHOLD, notears_weights, pruned
from hiddencause.learners.quasi_newton import minimise, minimise_by_l_bfgs_b
from hiddencause.methods.fitting import fit
from hiddencause.methods.registry import find_method
from hiddencause.metrics.scores import score
from hiddencause.rivals.dcd import default_restarts
from hiddencause.rivals.dcd.admg import fit_admg
from hiddencause.rivals.dcd.optimisation import dcd
from hiddencause.rivals.three_off_two.search import three_off_two

CONFTEST = Path(__file__).parent.parent / "tests/rivals/conftest.py"
ORIGINALS = runpy.run_path(str(CONFTEST))["read_originals"]()
WARM_UP = simulate("sparse", 0, variables=6, children=3).table


def timed(function, *args, **kwargs):
    start = time.process_time()
    return function(*args, **kwargs), time.process_time() - start


def accuracy(name, datasets, **params):
    method = find_method(name).load()
    method(WARM_UP, 0, **params)
    runs = [(each.truth, *timed(method, each.table, 0, **params)) for each in datasets]
    scores = pd.DataFrame([score(truth, answer) | {"seconds": t} for truth, answer, t in runs])
    return scores[["f1_net", "f1_conf", "seconds"]].mean().to_dict()


def compare_ges():
    ges(Moments.of(WARM_UP.to_numpy()))
    for generator in ("sparse", "hubs"):
        values = simulate(generator, 0).table.to_numpy()
        moments, reading = timed(Moments.of, values)
        ours, seconds = timed(ges, moments)
        theirs, their_seconds = timed(causal_learn_ges, values)
        yield {
            "data": generator,
            "times faster": their_seconds / (reading + seconds),
            "BIC less theirs": bic(moments, ours) - bic(moments, extend(theirs["G"].graph == -1)),
        }


def compare_notears():
    for solver, minimiser in {"l-bfgs-b": minimise_by_l_bfgs_b, "scaled": minimise}.items():
        notears_weights(Moments.of(WARM_UP.to_numpy()), minimiser=minimiser)
        for name, case in ORIGINALS.items():
            weights, seconds = timed(notears_weights, case.moments, minimiser=minimiser)
            yield {
                "solver": solver,
                "data": name,
                "times faster": case.seconds["notears"] / seconds,
                "their edges": case.notears["-->"].sum(),
                "differing": ((pruned(weights, THRESHOLD) != 0) != case.notears["-->"]).sum(),
            }


def compare_dcd():
    find_method("dcd").load()(WARM_UP, 0, restarts=1)
    for name, case in ORIGINALS.items():
        if "dcd" in case.seconds:
            theirs = fit_admg(case.moments, case.dcd["-->"], case.dcd["<->"]).bic
            restarts = default_restarts(case.moments.size)
            runs = [
                timed(dcd, case.moments, seed, restarts, False, 0.05, 0.05) for seed in range(3)
            ]
            yield {
                "data": name,
                "times faster": case.seconds["dcd"] * restarts / np.mean([t for _, t in runs]),
                "BIC less theirs, worst of 3 seeds": max(each.bic for each, _ in runs) - theirs,
            }


def compare_3off2():
    for name, case in ORIGINALS.items():
        ours, theirs = np.triu(three_off_two(case.moments)) != 0, sum(case.miic.values())
        shared = (ours & (theirs + theirs.T > 0)).sum()
        total = ours.sum() + np.triu(theirs + theirs.T > 0).sum()
        yield {"data": name, "skeleton F1 against miic": 2 * shared / total}


def compare_gfci():
    implementations = (
        ["hiddencause", "tetrad-port"] if find_spec("tetrad_port") else ["hiddencause"]
    )
    for generator in ("sparse", "hubs"):
        datasets = [simulate(generator, number) for number in range(30)]
        for name in ("gfci", "boss-fci"):
            for which in implementations:
                row = {"data": generator, "method": name, "implementation": which}
                yield row | accuracy(name, datasets, implementation=which)


def small_tables(generator):
    return [simulate(generator, number, variables=20, children=6) for number in range(6)]


def compare_solvers():
    for generator in ("sparse", "hubs", "dense"):
        for solver in ("l-bfgs-b", "scaled"):
            row = {"data": generator, "solver": solver}
            yield row | accuracy("notears", small_tables(generator), solver=solver)


def compare_scaling():
    generators = ("dense", "sparse", "hubs", "curved", "modular", "skewed")
    data = {generator: small_tables(generator) for generator in generators}
    data |= {"reged": reged_tasks()[:48:4], "sos": sos_experiments()}
    for name, params in {"notears": {"solver": "scaled"}, "dcd": {"restarts": 1}}.items():
        for label, datasets in data.items():
            for standardise in (False, True):
                row = {"method": name, "data": label, "standardise": standardise}
                yield row | accuracy(name, datasets, standardise=standardise, **params)


def compare_ranks():
    datasets = [simulate("skewed", 100 + number, variables=20, children=6) for number in range(20)]
    cheap = {"notears": {"solver": "scaled"}, "dcd": {"restarts": 1, "standardise": True}}
    names = "gfci boss-fci fci 3off2 dcd lrps-ges efa factor-ges notears ges ggsl flop"
    for name in names.split():
        for ranked in (False, True):
            row = {"method": name, "normal_scores": ranked}
            yield row | accuracy(name, datasets, normal_scores=ranked, **cheap.get(name, {}))


def compare_lrps():
    data = {
        generator: [simulate(generator, 100 + number) for number in range(10)]
        for generator in ("sparse", "hubs", "related")
    }
    data["keyed"] = [real_table(name) for name, task in TASKS.items() if task.truth == "key"]
    for label, datasets in data.items():
        for penalty in (0.6, 1.2):
            run = partial(fit, find_method("lrps-ges"), seed=0, params={"rank_penalty": penalty})
            scores = [score(each.truth, run(each.table))["f1_conf"] for each in datasets]
            yield {"data": label, "rank_penalty": penalty, "f1_conf": np.mean(scores)}


PARTS = {
    "ges": compare_ges,
    "notears": compare_notears,
    "dcd": compare_dcd,
    "3off2": compare_3off2,
    "gfci": compare_gfci,
    "solvers": compare_solvers,
    "scaling": compare_scaling,
    "ranks": compare_ranks,
    "lrps": compare_lrps,
}

if __name__ == "__main__":
    with threadpool_limits(1):
        for part in sys.argv[1:] or PARTS:
            rows = pd.DataFrame(PARTS[part]()).round(3).to_string(index=False)
            print(f"{part}\n{rows}\n", flush=True)
