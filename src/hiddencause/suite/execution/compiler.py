"""Importing this readies numba, which otherwise takes most of the time of a first kernel's load."""

from numba.core.registry import cpu_target

cpu_target.target_context.refresh()
