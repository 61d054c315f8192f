"""The games. Each is written three times over: as rules, as a kernel and as a chain."""
