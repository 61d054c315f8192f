"""Warnings that the report shows above a game's results."""

from pipeline.description import Description


def notices(description: Description) -> list[str]:
    """The sentences that a reader should see before trusting these results."""
    return [
        f"{file} has been edited since these results were made, so they may no longer hold. "
        "Run their config again to bring them up to date."
        for file in description.edited_files
    ]
