"""Plumbing that knows nothing of dice: files, hashes, number notation, compiling, progress."""
