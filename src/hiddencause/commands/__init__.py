"""One module a command. Each has `add_command(subparsers)` and imports heavy things lazily."""
