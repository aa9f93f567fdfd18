"""`aite profile`."""
