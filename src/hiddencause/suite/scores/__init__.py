"""From stored answers to tables of scores."""
