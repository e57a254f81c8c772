"""Tables that come from files, and the suite's tables as files."""
