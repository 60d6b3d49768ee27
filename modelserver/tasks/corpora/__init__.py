"""Turns public corpora into stories like a release's."""
