"""Reads stories and descriptions with an encoder that was trained elsewhere."""
