"""The published model: its console page, its API, the scoring endpoint and the demo."""
