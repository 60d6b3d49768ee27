"""Synthetic stories and clues for the rehearsal bots, which see only what a browser shows."""

from webapp.rehearsal.prose.clues import describe, guess
from webapp.rehearsal.prose.writing import write_story

__all__ = ["describe", "guess", "write_story"]
