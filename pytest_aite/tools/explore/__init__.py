"""`aite explore`: walks an app, audits each state, and writes what it finds."""
