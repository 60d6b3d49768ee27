#!/usr/bin/env python
"""Django's own commands (makemigrations, changepassword, shell). The product's are `epithet`."""

import os

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
    execute_from_command_line()
