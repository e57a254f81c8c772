"""Which method meets which data sets, in which batches, for which study."""
