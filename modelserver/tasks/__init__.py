"""Finds and reads the data of each task, without PyTorch."""
