"""Presents results: as cells of text, as figures, and as one HTML page."""
