"""Conditions, measures and pairs: how they are read, counted in trials, and solved exactly."""
