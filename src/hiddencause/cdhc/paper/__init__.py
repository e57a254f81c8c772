"""The refined MDL score of the paper, by ADVI."""
