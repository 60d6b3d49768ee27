"""The names in a run's folder, for code that must not import PyTorch too."""

CONFIG = "config.json"
WEIGHTS = "weights.safetensors"
CARD = "README.md"
ENCODER = "encoder"  # a folder with a pretrained encoder's shape and tokenizer
CHECKPOINT = "checkpoint.safetensors"
