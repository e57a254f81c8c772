"""Print greenhouse.csv: simulated experiments on plants, with one hidden common cause."""

import numpy as np

from hiddencause.noisy_or.experiments import Experiments
from hiddencause.noisy_or.model import Graph
from hiddencause.noisy_or.simulation import HiddenCauses, as_table, single_interventions

NAMES = ["shade", "damp", "mould", "ladybirds", "aphids", "leaf_loss"]
LINKS = {
    ("shade", "damp"): 0.6,
    ("damp", "mould"): 0.5,
    ("mould", "leaf_loss"): 0.4,
    ("ladybirds", "aphids"): -0.5,
    ("aphids", "leaf_loss"): 0.6,
}
LEAKS = [0.3, 0.15, 0.05, 0.6, 0.05, 0.05]
#: Nobody recorded the warm spells, which bring both mould and aphids.
WARM_SPELL = {"rate": 0.3, "reach": [0, 0, 0.7, 0, 0.7, 0]}


def main() -> None:
    links = np.zeros((len(NAMES), len(NAMES)))
    for (source, target), strength in LINKS.items():
        links[NAMES.index(source), NAMES.index(target)] = strength
    hidden = (np.array([WARM_SPELL[key]]) for key in ("rate", "reach"))
    model = HiddenCauses(Graph(np.arange(len(NAMES)), links), np.array(LEAKS), *hidden)
    random = np.random.default_rng(0)
    runs = [(each, model.sample(500, each, random)) for each in single_interventions(len(NAMES))]
    print(as_table(Experiments.from_values(NAMES, runs)).to_csv(index=False), end="")


if __name__ == "__main__":
    main()
