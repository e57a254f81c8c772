"""What the user knows or supposes, from the table's names to the nodes of the search."""

from collections.abc import Mapping, Sequence

import numpy as np

from hiddencause.cdhc.model.constraints import Constraints
from hiddencause.cdhc.search.fitter import Fitter
from hiddencause.cdhc.search.starts import Outcome
from hiddencause.errors import InputError
from hiddencause.knowledge import Knowledge
from hiddencause.learners.factors import FEWEST_CHILDREN

#: How many hidden causes there are, or the children of each by its name.
Hypothesis = int | Mapping[str, Sequence[str]]


def constraints_of(knowledge: Knowledge, names: list[str], exogenous: np.ndarray) -> Constraints:
    """`names` and `exogenous` are in the order of the nodes."""
    if not knowledge:
        free = np.zeros((len(names), len(names)), bool)
        return Constraints.of(free, free, exogenous)
    required = knowledge.required(names).T
    for node in np.flatnonzero(exogenous & required.any(axis=1)):
        raise InputError(
            f"An edge into {names[node]!r} is required, but CDHC gives a categorical column no "
            "causes. Code it as numbers, or leave that edge out."
        )
    return Constraints.of(knowledge.forbidden(names).T, required, exogenous)


def supposing(fitter: Fitter, free: Outcome, causes: Hypothesis, names: list[str]) -> Outcome:
    # Its assignment solver brings SciPy, which most fits do without.
    from hiddencause.cdhc.search.hypotheses import with_children, with_count

    exogenous = fitter.constraints.exogenous
    if isinstance(causes, Mapping):
        children = np.array([np.isin(names, list(each)) for each in causes.values()], bool)
        for node in np.flatnonzero(exogenous & children.any(axis=0)):
            raise InputError(
                f"{names[node]!r} is exogenous or categorical, so no hidden cause can drive it."
            )
        return with_children(fitter, free, children.T) if causes else with_count(fitter, free, 0)
    if causes > (most := int((~exogenous).sum()) // FEWEST_CHILDREN):
        raise InputError(
            f"A hidden cause needs {FEWEST_CHILDREN} children of its own, so these columns allow "
            f"at most {most}, not {causes}."
        )
    return with_count(fitter, free, int(causes))
