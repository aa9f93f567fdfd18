"""What code demands of a model's script."""
