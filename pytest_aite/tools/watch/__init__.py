"""`aite watch`."""
