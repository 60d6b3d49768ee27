"""Turns a pretrained encoder's token states into the words and cues that the library takes."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint

from modelserver.network.base import Recipe
from modelserver.network.batch import Batch
from modelserver.network.pretrained.families import FAMILIES
from modelserver.network.pretrained.loading import Pretrained
from modelserver.network.pretrained.packing import Packed, Packer, Row
from modelserver.network.reader import Encoding, Reader

ADAPTER_RANK = 16
FIXED_LAYERS = 1 / 3  # the lowest, which gain little and would cost a backward pass
CONTEXT_DEPTH = 3 / 4  # the layer that knows most about who is who
ROWS_AT_ONCE = {"cpu": 4, "cuda": 64}  # few enough for their attention to stay in a CPU's cache
KEPT_TURNS = 2  # further rows are encoded again in the backward pass, which bounds the memory
SHARPNESS = 20  # of cosines, before training


class PretrainedReader(Reader):
    recipe = Recipe(
        learning_rate=1.2e-3,
        weight_decay=0.01,
        batch_stories=4,
        max_epochs=3,
        max_words=250_000,
        is_pretrained=True,
    )

    def __init__(self, pretrained: Pretrained) -> None:
        super().__init__()
        self.pretrained, self.packer = pretrained, Packer(pretrained.tokenizer)
        self.encoder = pretrained.model.requires_grad_(False).eval()
        self.context_size = self.content_size = self.encoder.config.hidden_size
        self.sharpness = nn.Parameter(torch.tensor(0.0))
        self._expect_new_weights()

    def begin(self) -> None:
        """Low-rank adapters learn in the encoder's place, at half the cost."""
        from peft import LoraConfig, get_peft_model  # slow to import, and scoring needs none

        fixed = round(FIXED_LAYERS * self.encoder.config.num_hidden_layers)
        layers = self.encoder.encoder.layer[fixed:]
        wanted = {part for part in layers.modules() if isinstance(part, nn.Linear)}
        names = [name for name, part in self.encoder.named_modules() if part in wanted]
        config = LoraConfig(r=ADAPTER_RANK, lora_alpha=2 * ADAPTER_RANK, target_modules=names)
        self._merge = get_peft_model(self.encoder, config).merge_and_unload
        for part in layers.modules():
            part.cast_input_dtype_enabled = False  # autocast makes the adapters fit instead

    def finish(self) -> None:
        self._merge()
        self._expect_new_weights()

    def train(self, mode: bool = True) -> "PretrainedReader":
        """A few epochs need no dropout, which is dear on a CPU."""
        super().train(mode).encoder.eval()
        if mode:
            self._expect_new_weights()
        return self

    def _expect_new_weights(self) -> None:
        self.layers = FAMILIES[self.encoder.config.model_type](self.encoder)

    def forward(self, batch: Batch) -> Encoding:
        rng = random.Random(int(torch.randint(2**31, ()))) if self.training else None
        packed = self.packer.pack(batch.passages, rng)
        states = self._encode(packed.rows, batch.story_of.device)
        words, cues, likeness = zip(
            *(self._read_story(story, packed, states) for story in range(len(batch.passages))),
            strict=True,
        )
        context, content = pad_sequence(list(words), batch_first=True).unbind(dim=2)
        T, K = content.shape[1], max(one.shape[1] for one in cues)
        all_cues = torch.cat([functional.pad(one, (0, 0, 0, K - one.shape[1])) for one in cues])
        cosines = [
            functional.pad(one, (0, T - one.shape[2], 0, K - one.shape[1])) for one in likeness
        ]
        return Encoding(
            context=_standardise(context),
            content=content,
            cues=_standardise(all_cues),
            has_cue=all_cues.any(dim=-1),
            likeness=torch.cat(cosines) * SHARPNESS * (5 * self.sharpness).exp(),
        )

    def _encode(self, rows: Sequence[Row], device: torch.device) -> list[Tensor]:
        """For each row (P, 2, D): every token's context and content."""
        states: list[Tensor] = []
        for start in range(0, len(rows), step := ROWS_AT_ONCE[device.type]):
            some = rows[start : start + step]
            if self.training and start >= KEPT_TURNS * step:
                states += checkpoint(self._encode_at_once, some, device, use_reentrant=False)
            else:
                states += self._encode_at_once(some, device)
        return states

    def _encode_at_once(self, rows: Sequence[Row], device: torch.device) -> Tensor:
        def table(lists: list[list[int]], filler: int) -> Tensor:
            return pad_sequence(list(map(torch.tensor, lists)), True, filler).to(device)

        parts = table([row.parts for row in rows], -1)
        sees = (parts[:, None] == 0) | (parts[:, None] == parts[:, :, None])
        tokens = table([row.tokens for row in rows], 0)
        positions = table([row.positions for row in rows], 0)
        dtype = self.encoder.dtype
        with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
            layers = self.layers(tokens, positions, sees)
        context = layers[round(CONTEXT_DEPTH * (len(layers) - 1))]
        return torch.stack([context, layers[-1]], dim=2).float()

    def _read_story(
        self, story: int, packed: Packed, states: Sequence[Tensor]
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Its words (T, 2, D), its descriptions' cues (Q, K, D) and their cosines (Q, K, T)."""
        words, cues, cosines = [], [], []
        for window in packed.windows[story]:
            first = states[window.rows[0]]
            start, stop = torch.tensor(window.spans, device=first.device).view(-1, 2).T[..., None]
            places = torch.arange(len(first), device=first.device)
            pooling = functional.normalize(((start <= places) & (places < stop)).float(), p=1)
            here = torch.einsum("tp,pld->tld", pooling, first)
            # All states of one text share much that says nothing about any one word.
            centre = here.mean(dim=0)
            found = [
                states[row][place, 1] - centre[1]
                for row in window.rows
                for place in packed.rows[row].descriptions
            ]
            asked = pad_sequence(found, True) if found else first.new_zeros(0, 1, len(centre[1]))
            words.append(here - centre)
            cues.append(asked)
            cosines.append(_unit(asked) @ _unit(words[-1][:, 1]).T)
        return torch.cat(words), torch.stack(cues).mean(dim=0), torch.cat(cosines, dim=-1)


def _unit(vectors: Tensor) -> Tensor:
    return functional.normalize(vectors, dim=-1)


def _standardise(states: Tensor) -> Tensor:
    """Small, so that layers with so many inputs move gently."""
    return functional.layer_norm(states, states.shape[-1:]) / 4
