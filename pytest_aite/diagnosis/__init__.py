"""Says why a command failed. Only `probes` does I/O: the rest is pure."""
