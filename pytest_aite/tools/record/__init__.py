"""Turns what a person does in Chrome into a draft script and a recording."""
