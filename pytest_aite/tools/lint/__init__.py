"""Lint, format, colours and the language server. None of it needs a browser."""
