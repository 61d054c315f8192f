"""Warnings that the report shows above a game's results."""

from pipeline.description import Description


def notices(description: Description) -> list[str]:
    """The sentences that a reader should see before trusting these results."""
    return []
