"""`aite accept` and `aite lock prune`."""
