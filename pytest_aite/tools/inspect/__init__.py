"""Ways to look at a page: `aite snapshot`, `aite diagnose` and the prompt of `--aite-pause`."""
