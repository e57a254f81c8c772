"""Hidden groups of rows, such as species, batches or sites, found by the gaps between them."""
