"""What a command works with: its values, its deadline, its user's session and the run's options."""
