"""Learners of a DAG without confounders. Each takes `Moments` and returns `dag[cause, effect]`."""
