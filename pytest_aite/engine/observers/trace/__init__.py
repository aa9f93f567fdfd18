"""Makes the trace of a test from its history."""
