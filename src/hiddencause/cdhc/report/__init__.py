"""From a model to an answer in the names and units of the table."""
