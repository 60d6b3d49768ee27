"""Trains, stores and scores networks."""
