"""A grouping enters the search as a categorical column, and leaves it as a confounder."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from hiddencause.groups.grouping import Grouping, find_grouping
from hiddencause.knowledge import Knowledge
from hiddencause.network import CauseLink, Confounder, Network

#: Covariances need three children to show a cause, but gaps that two share are enough.
_FEWEST_CHILDREN = 2
#: A method that takes categorical columns.
Search = Callable[[pd.DataFrame, Knowledge], Network]


def with_hidden_groups(search: Search, table: pd.DataFrame, knowledge: Knowledge) -> Network:
    """The answer of `search`, with any grouping of the rows as its last confounder."""
    grouping = find_grouping(table, knowledge.exogenous)
    if grouping is None:
        return search(table, knowledge)
    name = "groups"
    while name in table:
        name += "'"
    column = pd.Categorical(grouping.labels) if grouping.labels.max() > 1 else 1.0 * grouping.labels
    known = replace(knowledge, exogenous=(*knowledge.exogenous, name))
    network = search(table.assign(**{name: column}), known)
    targets = {edge.target for edge in network.edges if edge.source == name}
    children = [column for column in table if column in targets]
    further = {
        child for each in network.confounders if name in each.parents for child in each.children
    }
    # The gaps may all lie in one column, or in one normal cause, which the others merely follow.
    if not children or len(further.union(children)) < _FEWEST_CHILDREN:
        return search(table, knowledge)
    return _hiding(network, name, _described(grouping, table[children]), grouping.labels)


def _described(grouping: Grouping, children: pd.DataFrame) -> Confounder:
    groups = children.groupby(grouping.labels)
    # A column may have no value in a whole group.
    means, labels = groups.mean().fillna(children.mean()), grouping.labels
    by_row = means.to_numpy()[labels]
    spreads = np.copysign(by_row.std(axis=0), (labels - labels.mean()) @ by_row)
    return Confounder(
        tuple(children),
        dict(zip(children, spreads.tolist(), strict=True)),
        grouping.evidence,
        kind="groups",
        groups=len(means),
        group_means={child: tuple(means[child].tolist()) for child in children},
    )


def _hiding(network: Network, name: str, grouping: Confounder, labels: np.ndarray) -> Network:
    """Turn the variable `name` into the confounder `grouping`."""

    def without(values: dict) -> dict:
        return {key: value for key, value in values.items() if key != name}

    def cleared(cause: Confounder) -> Confounder:
        edges = tuple(edge for edge in cause.alternative if name not in (edge.source, edge.target))
        return replace(cause, parents=without(cause.parents), alternative=edges)

    causes = network.confounders
    links = tuple(
        CauseLink(len(causes), at, "-->") for at, each in enumerate(causes) if name in each.parents
    )
    earlier = [network.hidden_values] if causes and network.hidden_values is not None else []
    values = np.column_stack([*earlier, 1.0 * labels])
    correlations: tuple[tuple[float, ...], ...] = ()
    if links or network.cause_correlations:
        matrix = np.corrcoef(values, rowvar=False)
        matrix[:-1, :-1] = network.cause_correlations or np.eye(len(causes))
        correlations = tuple(map(tuple, matrix.tolist()))
    return replace(
        network,
        variables=tuple(variable for variable in network.variables if variable != name),
        edges=tuple(edge for edge in network.edges if name not in (edge.source, edge.target)),
        confounders=(*map(cleared, causes), grouping),
        undecided=tuple(map(cleared, network.undecided)),
        hidden_values=values,
        cause_links=network.cause_links + links,
        cause_correlations=correlations,
        transforms=without(network.transforms),
        measurement_error=without(network.measurement_error),
    )
