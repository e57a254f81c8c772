"""From a table to moments: scales, curves, coarse columns and wild rows."""
