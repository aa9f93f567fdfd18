"""Has a model plan and write scripts, under rules that it cannot talk its way round."""
