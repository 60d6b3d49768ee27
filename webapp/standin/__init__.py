"""A stand-in for Prolific on loopback, for tests and rehearsals. It moves no real money."""

from webapp.standin.records import TOKEN, WORKSPACE_ID, Refusal
from webapp.standin.server import StandIn, running

__all__ = ["TOKEN", "WORKSPACE_ID", "Refusal", "StandIn", "running"]
