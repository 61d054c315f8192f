"""Draws what the analysis has worked out: the figures, and one HTML page."""
