"""Runs a script: one waiting loop, one deadline a command, and handlers by verb family."""
