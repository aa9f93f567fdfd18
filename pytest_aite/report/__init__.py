"""Shows and stores results. Everything here reads the result model and nothing else."""
