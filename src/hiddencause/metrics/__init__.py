"""How close an answer is to the truth, and how methods compare over many data sets."""
