"""The rival methods. Each module or package has `discover(table, seed)`."""
