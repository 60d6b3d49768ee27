"""The same settings for both sizes; each environment variable switches only its own part."""
# ruff: noqa: F403

import django_stubs_ext

from webapp.console.navigation import UNFOLD  # noqa: F401
from webapp.settings.api import *
from webapp.settings.database import *
from webapp.settings.environment import *
from webapp.settings.logs import *
from webapp.settings.security import *
from webapp.settings.services import *
from webapp.settings.site import *

django_stubs_ext.monkeypatch()
