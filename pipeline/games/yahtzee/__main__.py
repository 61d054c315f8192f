"""`python -m pipeline.games.yahtzee`: the simulation on plain `Die` objects."""

from pipeline.games.yahtzee.console import main

if __name__ == "__main__":
    main()
