"""2-bust, and Pig, which is the same game with other defaults."""
