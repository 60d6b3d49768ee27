"""The networks and the tensors they read."""
