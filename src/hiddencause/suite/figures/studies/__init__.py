"""One module a study, each with `figure(runs)`."""
