"""The order of the stages, for each thing that a user can ask for."""
