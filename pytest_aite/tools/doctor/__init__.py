"""`aite doctor`."""
