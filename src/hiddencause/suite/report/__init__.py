"""The report of a finished run, its provenance, and the copy for publication."""
