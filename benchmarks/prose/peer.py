"""An instruction-tuned T5, asked who a description means."""

import torch
from torch.nn import functional
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from modelserver.records import StoryRecord

PROMPT = "{story}\n\nIn this story, who is {description}?\nOPTIONS:\n{options}"


class Peer:
    """Reads each prompt once, and answers with the name that it would most likely write."""

    def __init__(self, name: str, dtype: torch.dtype) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name, local_files_only=True)
        self.model = AutoModelForSeq2SeqLM.from_pretrained(name, dtype=dtype, local_files_only=True)

    def answer(self, record: StoryRecord) -> list[str]:
        return [self._answer(record, expression.text) for expression in record.expressions]

    @torch.no_grad()
    def _answer(self, record: StoryRecord, description: str) -> str:
        options = "\n".join(f"- {name}" for name in record.names)
        prompt = PROMPT.format(story=record.story, description=description, options=options)
        asked = self.tokenizer(prompt, return_tensors="pt", verbose=False)
        read = self.model.encoder(**asked).last_hidden_state

        # All names in one row, blind to each other, so the prompt's keys are computed only once.
        spelt = self.tokenizer(record.names)["input_ids"]
        owners = torch.tensor([number for number, tokens in enumerate(spelt) for _ in tokens])
        start = self.model.config.decoder_start_token_id
        given = torch.tensor([token for tokens in spelt for token in [start, *tokens[:-1]]])
        wanted = torch.tensor([token for tokens in spelt for token in tokens])
        hidden = ~(owners[:, None] == owners).tril()
        logits = self.model(
            encoder_outputs=(read,),
            decoder_input_ids=given[None],
            decoder_attention_mask=hidden[None, None] * read.new_tensor(-1e9),
            use_cache=False,
        ).logits[0]
        surprise = functional.cross_entropy(logits.float(), wanted, reduction="none")
        return record.names[int(owners.bincount(surprise).argmin())]
