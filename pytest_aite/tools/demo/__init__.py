"""Films a test as it runs, and makes a video of it."""
