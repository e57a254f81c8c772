"""The registry, and one small module a method, each with `discover(table, seed, **params)`."""
