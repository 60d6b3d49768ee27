"""Shortcuts and figures about data, without PyTorch."""
