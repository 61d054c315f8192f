"""The games: hand-written ones with their own rules, kernel and chain, and `Rules` classes."""
