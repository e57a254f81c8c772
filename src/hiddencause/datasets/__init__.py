"""Tables whose true network is known: simulated or published."""
