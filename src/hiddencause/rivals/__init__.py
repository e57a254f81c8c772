"""Rival methods that allow for hidden variables, written from their papers."""
