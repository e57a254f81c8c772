"""A network in words, as a picture and as a file for other programs."""
