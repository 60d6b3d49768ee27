"""A run's report. Drawing one needs no PyTorch; `build` and `beside`, which measure, do."""

from modelserver.report.pages import render_comparison, render_report

__all__ = ["render_comparison", "render_report"]
