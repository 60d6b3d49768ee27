"""Gets an encoder by name or from a folder, cut down to the layers that are worth their time."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from torch import Tensor
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.initialization import no_init_weights

from modelserver.errors import BadInput
from modelserver.network.pretrained.families import is_supported
from modelserver.settings import ENCODER_MODELS, ENCODERS

# The top layers serve the task that an encoder was last trained on, and blur its words together.
KEPT_LAYERS = 3 / 4

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


class Pretrained(NamedTuple):
    model: Any
    tokenizer: Any

    def save_outline(self, folder: Path) -> None:
        """All but the weights."""
        self.model.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)


def load_encoder(name: str, dtype: torch.dtype) -> Pretrained:
    source = ENCODER_MODELS.get(name, name)
    if source.startswith((".", "/", "~")) and not Path(source).is_dir():
        raise BadInput(f"There is no folder {source} to load an encoder from.")
    with _explained(source):
        config = _read_config(source)
        config.num_hidden_layers = math.ceil(KEPT_LAYERS * config.num_hidden_layers)
        model = AutoModel.from_pretrained(source, config=config, dtype=dtype, use_safetensors=True)
        return Pretrained(model, AutoTokenizer.from_pretrained(source))


def load_outline(folder: Path, dtype: torch.dtype) -> Pretrained:
    """What `save_outline` wrote. The weights are left for the caller to fill."""
    if not folder.is_dir():
        raise BadInput(f"The run's folder {folder} is missing.")
    with _explained(str(folder)), no_init_weights():
        model = AutoModel.from_config(_read_config(str(folder)), dtype=dtype)
        return Pretrained(model, AutoTokenizer.from_pretrained(folder))


@torch.no_grad()
def word_vectors(encoder: str, words: Sequence[str]) -> Tensor:
    """For each word, the mean of its tokens' input vectors."""
    model, tokenizer = load_encoder(encoder, torch.float32)
    table = model.get_input_embeddings().weight
    spelt = tokenizer([f" {word}" for word in words], add_special_tokens=False)["input_ids"]
    return torch.stack([table[tokens].sum(dim=0) / max(1, len(tokens)) for tokens in spelt])


def _read_config(source: str) -> Any:
    config = AutoConfig.from_pretrained(source, trust_remote_code=False)
    if not is_supported(config):
        raise BadInput(
            f"{source} is a {config.model_type} model; an encoder must be a DeBERTa v3, BERT, "
            "RoBERTa or XLM-RoBERTa."
        )
    return config


@contextmanager
def _explained(source: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise BadInput(
            f"Cannot load the encoder {source}: {cause} Check its spelling; --encoder also takes "
            f"{', '.join(ENCODERS)} or a folder, and the last two need no network."
        ) from None
