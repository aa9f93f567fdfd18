"""`call`: the project's own checks, and the built-in one of a session."""
