"""Gathers what the audit rules judge, for `verify healthy` and for the explorer."""
