"""The given names that writers build their stories on."""

from stories.names.pool import draw_names, name_pool

__all__ = ["draw_names", "name_pool"]
