"""Every built-in method by name. Listing them imports none."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from hiddencause.errors import InputError, unknown

if TYPE_CHECKING:
    from hiddencause.network import Network


@dataclass(frozen=True)
class Method:
    name: str
    #: The module that holds `discover(table, seed, **params) -> Network`.
    module: str
    summary: str
    #: Where ours is a reconstruction or departs from the original.
    caveat: str = ""
    params: Mapping[str, Any] = field(default_factory=dict)
    #: Whether one seed always gives one answer.
    repeatable: bool = True
    max_variables: int = 2000
    #: Whether it takes NaN for a missing value; other methods get a completed table.
    accepts_gaps: bool = False
    #: Whether it takes a table with no more rows than columns.
    accepts_wide: bool = False
    #: The optional extra without which `load` raises InputError.
    extra: str | None = None

    def load(self) -> "Callable[..., Network]":
        return partial(import_module(self.module).discover, **self.params)


_CDHC = "hiddencause.methods.cdhc"
#: Each step of the ablation: the field of `Variant` that it switches on, and what that adds.
CDHC_ADDITIONS = {
    "cdhc-paper+code": ("name_children", "a code that names each node's children"),
    "cdhc-paper+expected": ("expected_relearning", "relearning from the expected covariance"),
    "cdhc-paper+rival": ("fair_rival", "the fair rival"),
    "cdhc-paper+order": ("learner", "the order search"),
    "cdhc-paper+seeds": ("more_candidates", "more candidate sets"),
    "cdhc-paper+revisit": ("revisit", "revisiting confounders"),
    "cdhc-paper+groups": ("groups", "candidate sets from jointly refitted groups"),
    "cdhc-paper+related": ("related", "links among hidden causes"),
    "cdhc-paper+factors": ("factors", "the start from factors"),
    "cdhc-paper+misfit": ("approximate", "the estimate of how closely the model holds"),
    "cdhc-paper+blocks": ("blocks", "the code for tight groups"),
    "cdhc-paper+shapes": ("checks", "normal scores, curves and leaving out wild rows"),
}
#: From the published method to the default, one addition at a time.
ABLATION = ("cdhc-paper", *CDHC_ADDITIONS, "cdhc")
_CDT_LEARNERS = {
    ("SAM",): ", an adversarial network.",
    ("ANM", "BivariateFit", "CDS", "CGNN", "GNN", "IGCI", "RECI"): ", orienting GES's skeleton.",
}

METHODS = {
    method.name: method
    for method in (
        Method(
            "cdhc",
            _CDHC,
            "Graph and hidden confounders, by order search and the marginal likelihood.",
            accepts_gaps=True,
            accepts_wide=True,
        ),
        Method(
            "cdhc-paper",
            f"{_CDHC}_paper",
            "CDHC as published: GES, Markov boundaries as candidates, equation 5, a sampled z.",
            "Grows sets by exact node updates, and relearns for a round's best six seeds only.",
            max_variables=500,
        ),
        *(
            Method(
                f"cdhc-{learner.lower()}",
                f"{_CDHC}_{learner.lower()}",
                f"CDHC with {learner} as its base learner.",
                "Only the graph comes from it; parents are then refitted as in cdhc.",
                max_variables=200,
                accepts_gaps=True,
            )
            for learner in ("GES", "GGSL", "NOTEARS")
        ),
        Method(
            "cdhc-advi",
            f"{_CDHC}_advi",
            "CDHC that judges confounders by refined MDL, in PyMC; gives intervals of loadings.",
            "The search still uses the code length, and the priors' scales follow the data.",
            max_variables=200,
            accepts_gaps=True,
        ),
        *(
            Method(
                name,
                f"{_CDHC}_paper",
                f"Step {step} of the ablation, which adds {addition}.",
                params={"additions": step},
                max_variables=500,
            )
            for step, (name, (_, addition)) in enumerate(CDHC_ADDITIONS.items(), start=1)
        ),
        Method(
            "gfci",
            "hiddencause.rivals.gfci",
            "GES, then independence tests and FCI's rules; marks confounded pairs.",
            "Rebuilt from Tetrad's steps with exact GES for FGES.",
            max_variables=500,
        ),
        Method(
            "boss-fci",
            "hiddencause.rivals.gfci",
            "GFCI with the order search BOSS in place of GES.",
            "Rebuilt from Tetrad's steps with our BOSS.",
            params={"search": "boss"},
            max_variables=500,
        ),
        *(
            Method(
                f"{name}-strict",
                "hiddencause.rivals.gfci",
                f"{name.upper()} at Tetrad's defaults, alpha 0.01 and penalty 2.",
                f"As for {name}.",
                params={"search": search, "alpha": 0.01, "penalty": 2.0},
                max_variables=500,
            )
            for name, search in (("gfci", "ges"), ("boss-fci", "boss"))
        ),
        Method(
            "fci",
            "hiddencause.rivals.fci",
            "Independence tests alone, mostly from causal-learn; marks confounded pairs.",
            "It gives up after a million tests, as it does on large dense graphs.",
            max_variables=200,
        ),
        Method(
            "dcd",
            "hiddencause.rivals.dcd",
            "Directed edges and confounded pairs by continuous optimisation; depends on units.",
            "Ours has another solver, 100 iterations a pass, and extra restarts on small tables.",
            max_variables=200,
        ),
        Method(
            "3off2",
            "hiddencause.rivals.three_off_two",
            "Removes edges by two- and three-point information; marks confounded pairs.",
            "A Gaussian version that follows miic; the original is for discrete data.",
            max_variables=1000,
        ),
        Method(
            "rlcd",
            "hiddencause.rivals.rlcd",
            "Hidden variables by rank tests, from causal-learn; small tables only.",
            "Edges into its hidden variables are not reported, and it cannot be seeded.",
            repeatable=False,
            max_variables=20,
        ),
        Method(
            "rcd",
            "hiddencause.rivals.rcd",
            "Edges and confounded pairs from noise that is not normal, from causal-learn.",
            "On normal data it marks every correlated pair. It takes at most 5,000 rows.",
            max_variables=50,
        ),
        Method(
            "lrps-ges",
            "hiddencause.rivals.lrps_ges",
            "The latent graphical lasso, from gglasso, then GES on its sparse part.",
            "The original names no children; ours reads them from the low-rank part.",
            max_variables=200,
        ),
        Method(
            "one-cause",
            "hiddencause.rivals.one_cause",
            "A reference line that always answers with one hidden cause of every column.",
            accepts_wide=True,
        ),
        Method(
            "efa",
            "hiddencause.rivals.efa",
            "Exploratory factor analysis: parallel analysis and a promax rotation; no edges.",
        ),
        Method(
            "factor-ges",
            "hiddencause.rivals.factor_ges",
            "Factor analysis with a varimax rotation, then GES on what the factors leave.",
            "A baseline put together here, not a published method.",
            max_variables=500,
        ),
        Method(
            "notears",
            "hiddencause.rivals.notears",
            "A graph without confounders by continuous optimisation; depends on units.",
            max_variables=500,
        ),
        Method(
            "ges",
            "hiddencause.rivals.ges",
            "A graph without confounders by greedy search over equivalence classes.",
            "Tries about 512 of the operators' cliques at a node that has more.",
            max_variables=1000,
        ),
        Method(
            "ggsl",
            "hiddencause.rivals.ggsl",
            "A graph without confounders, grown from the best small graph around each variable.",
            "A reconstruction from descriptions of the method, not checked against its authors'.",
            max_variables=500,
        ),
        Method(
            "flop",
            "hiddencause.rivals.flop",
            "A graph without confounders by fast order search, from its authors' package.",
            "It cannot be seeded, so two runs may differ.",
            repeatable=False,
        ),
        *(
            Method(
                f"cdt:{learner}",
                "hiddencause.rivals.cdt",
                f"The Causal Discovery Toolbox's {learner}{task}",
                "Needs the extra cdt.",
                params={"learner": learner},
                max_variables=200,
                extra="cdt",
            )
            for learners, task in _CDT_LEARNERS.items()
            for learner in learners
        ),
    )
}


def find_method(name: str) -> Method:
    by_name = {known.lower(): method for known, method in METHODS.items()}
    if name.lower() not in by_name:
        raise InputError(unknown("method", name, METHODS))
    return by_name[name.lower()]
