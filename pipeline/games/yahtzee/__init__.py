"""Yahtzee: chase a throw in which all dice match."""
