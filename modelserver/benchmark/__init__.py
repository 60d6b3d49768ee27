"""Checks and times the paths of the recurrence side by side. Needs no Django."""
