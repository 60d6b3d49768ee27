"""The given names that writers build their stories on."""

from stories.names.pool import confusable, draw_names, name_pool
from stories.names.screening import screen_name

__all__ = ["confusable", "draw_names", "name_pool", "screen_name"]
