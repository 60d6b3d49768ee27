"""Builds each network of `settings.MODELS` but the default by name."""

from collections.abc import Callable

from modelserver.network.amore import Amore
from modelserver.network.base import Network, Sizes

NETWORKS: dict[str, Callable[[int, Sizes], Network]] = {"amore": Amore}
