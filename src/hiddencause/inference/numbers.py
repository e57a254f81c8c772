"""All that is computed for one answer, each part when it is first asked for."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from hiddencause.inference.fit_indices import Fit, fit_of
from hiddencause.inference.refit import Refit
from hiddencause.inference.sample import Sample
from hiddencause.inference.values import reliabilities
from hiddencause.network import Network


class Numbers:
    def __init__(self, network: Network, causes: Sequence[str], sample: Sample) -> None:
        self.refit = Refit(network, causes, sample)

    @cached_property
    def straight(self) -> Refit:
        """With each curved edge as a line: the model that has fit indices, and that we export."""
        refit, sample = self.refit, self.refit.sample.straight()
        if len(sample.columns) == refit.columns:
            return refit
        return Refit(refit.with_numbers, list(refit.causes), sample)

    @cached_property
    def fit(self) -> Fit:
        return fit_of(self.straight)

    @cached_property
    def reliability(self) -> pd.Series:
        return reliabilities(self.refit)
