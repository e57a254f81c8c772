"""Causal Discovery with Hidden Confounders (Kaltenpoth and Vreeken, UAI 2023), and beyond."""
