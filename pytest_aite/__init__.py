"""Plain-text browser tests, collected by pytest and run in real Chrome."""
