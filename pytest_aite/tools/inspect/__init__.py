"""Ways to look at a page: `aite snapshot`, `aite diagnose`, `--aite-pause`, and a live page for models."""
