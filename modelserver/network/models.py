"""Builds each network of `settings.MODELS` but the default by name."""

from collections.abc import Callable

from modelserver.network.amore import Amore
from modelserver.network.amore_variants import NounPhraseAmore, PretrainedAmore
from modelserver.network.base import Network, Sizes
from modelserver.network.description_only import DescriptionOnly
from modelserver.network.entnet import EntNet
from modelserver.network.lstm import LstmBaseline
from modelserver.network.memnet import MemoryNetwork

NETWORKS: dict[str, Callable[[int, Sizes], Network]] = {
    "amore": Amore,
    "amore-np": NounPhraseAmore,
    "amore-vectors": PretrainedAmore,
    "lstm": LstmBaseline,
    "memnet": MemoryNetwork,
    "entnet": EntNet,
    "description-only": DescriptionOnly,
}
