"""Tests what somebody else's simulation has found, and says what may have gone wrong in it."""
