"""The .aite language: syntax tree, verb table, parser and printer. No I/O and no pytest."""
