"""From a failure to an action: verdicts, GitLab issues and scheduled runs."""
