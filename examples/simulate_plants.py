"""Writes plants.csv: simulated seedlings whose soil fertility nobody measured.

Fertility is higher at the east site. It drives five columns: leaf_nitrogen, leaf_potassium,
chlorophyll, root_mass and height. The other edges are the ones written below.
"""

from pathlib import Path

import numpy as np
import pandas as pd

PLANTS = 400
random = np.random.default_rng(0)


def noise(deviation):
    return random.normal(0, deviation, PLANTS)


site = random.choice(["east", "west"], PLANTS)
fertility = np.where(site == "east", 0.6, -0.6) + noise(0.8)
light = 12 + noise(1.5)
water = 250 + noise(40)
height = 10 + 1.5 * light + 3 * fertility + noise(2)
root_mass = 2 + 0.012 * water + 0.6 * fertility + noise(0.4)
leaf_area = 20 + 2 * height + 0.1 * water + noise(6)

table = pd.DataFrame(
    {
        "plant": [f"P{number + 1:03}" for number in range(PLANTS)],
        "site": site,
        "light": light,
        "water": water,
        "leaf_nitrogen": 3 + 0.4 * fertility + noise(0.25),
        "leaf_potassium": 2 + 0.3 * fertility + noise(0.2),
        "chlorophyll": 40 + 4 * fertility + noise(3),
        "root_mass": root_mass,
        "height": height,
        "leaf_area": leaf_area,
        "seeds": 5 + 0.3 * leaf_area + noise(3),
    }
)
table.round(2).to_csv(Path(__file__).with_name("plants.csv"), index=False)
