"""Keeps a run loaded in a process of its own, and answers questions about stories."""
