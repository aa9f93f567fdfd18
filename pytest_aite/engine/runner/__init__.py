"""Runs a test: its steps, its cleanups and its sign-ins."""
