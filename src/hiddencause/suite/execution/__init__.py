"""Running methods in processes that can be killed, and storing their answers."""
