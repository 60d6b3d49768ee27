"""Builds each network of `settings.MODELS` by name."""

from collections.abc import Callable

from modelserver.network.amore import Amore
from modelserver.network.base import Network, Sizes
from modelserver.network.library import NamedLibrary

NETWORKS: dict[str, Callable[[int, Sizes], Network]] = {"library": NamedLibrary, "amore": Amore}
