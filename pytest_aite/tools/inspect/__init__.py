"""`aite snapshot` and `aite diagnose`."""
