"""`aite mutate`."""
