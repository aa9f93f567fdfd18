"""The handlers of the verbs that act or read."""
