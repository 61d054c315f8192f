"""What explores, solves and plays any game that is written as `Rules`."""
