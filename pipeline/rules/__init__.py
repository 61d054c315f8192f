"""What a user writes a game against, and playing that game in Python, one checked trial."""
