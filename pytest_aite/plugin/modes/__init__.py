"""What the tools add to pytest. Only a run that a tool has started loads one."""
