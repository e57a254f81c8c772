"""The numbers of an answer: a maximum-likelihood refit of its graph to the table."""
