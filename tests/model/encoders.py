"""Tiny untrained encoders in folders, which load as one from the Hub does."""

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, trainers
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

from modelserver.network.pretrained.packing import STAND_INS
from tests.model.samples import TRADES

SPECIAL = {"pad_token": "[PAD]", "cls_token": "[CLS]", "sep_token": "[SEP]", "unk_token": "[UNK]"}
DEBERTA_V3 = {
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "position_buckets": 16,
    "pos_att_type": ["p2c", "c2p"],
    "norm_rel_ebd": "layer_norm",
}


def write_encoder(folder, kind="deberta-v2", seed=0, **changes):
    text = " ".join([*TRADES, *TRADES.values(), *STAND_INS, "daily. Nothing happened, 0123456789"])
    tokenizer = Tokenizer(models.BPE(unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    trainer = trainers.BpeTrainer(special_tokens=list(SPECIAL.values()), show_progress=False)
    tokenizer.train_from_iterator([text], trainer)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, **SPECIAL).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    sizes |= {"num_hidden_layers": 4, "vocab_size": tokenizer.get_vocab_size(), "pad_token_id": 0}
    own = DEBERTA_V3 if kind == "deberta-v2" else {}
    torch.manual_seed(seed)
    config = AutoConfig.for_model(kind, initializer_range=0.1, **sizes | own | changes)
    AutoModel.from_config(config).save_pretrained(folder)
    return folder
