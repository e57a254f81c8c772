"""Compiled kernels and the linear algebra that the algorithms share."""
