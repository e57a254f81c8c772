"""The config and its checks."""
