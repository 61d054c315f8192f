"""Classic games, each one `Rules` file. None is imported until it is asked for."""
