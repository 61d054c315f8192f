"""What `pipeline init` copies out: configs, and the hand-written games again as `Rules`."""
