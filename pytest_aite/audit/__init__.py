"""The audit rules. Each is a pure function of a visit, and a project may add its own."""

from pytest_aite.audit.rule import Fault, Rule, Severity, rule
from pytest_aite.audit.visit import Action, Visit

__all__ = ["Action", "Fault", "Rule", "Severity", "Visit", "rule"]
