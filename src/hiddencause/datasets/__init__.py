"""Tables whose true network is known: simulated, REGED and SOS."""
