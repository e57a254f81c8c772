"""Noisy-OR models with hidden confounding, learned from experiments on binary variables."""

from hiddencause.noisy_or.fitting import fit
from hiddencause.noisy_or.planning import plan, plan_after
from hiddencause.noisy_or.result import FittedModel

__all__ = ["FittedModel", "fit", "plan", "plan_after"]
