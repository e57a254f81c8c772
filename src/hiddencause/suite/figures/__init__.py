"""One module a figure, and the theme that they share."""
