"""The typed client of the page agent, which is the script in extension/agent."""
