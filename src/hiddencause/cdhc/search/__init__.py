"""The search for the model with the shortest code."""
