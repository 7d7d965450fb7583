"""Captures to verdicts to alarms."""
