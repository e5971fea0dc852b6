"""A tiny BERT with random weights, and a tokenizer that knows the words of some texts."""

from collections.abc import Iterable
from pathlib import Path

import torch
from transformers import BertConfig, BertModel, BertTokenizer

SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]


def tiny_encoder(folder: Path, texts: Iterable[str], positions: int = 64, width: int = 32, layers: int = 2) -> Path:
    """Each English word and each Chinese character of `texts` is a token; other words are spelt from their letters."""
    splitter = BertTokenizer().backend_tokenizer
    pieces = (splitter.pre_tokenizer.pre_tokenize_str(splitter.normalizer.normalize_str(text)) for text in texts)
    words = {word for found in pieces for word, _ in found}
    letters = {letter for word in words for letter in word}
    vocabulary = SPECIAL + sorted(words | letters | {f"##{letter}" for letter in letters})
    BertTokenizer(vocab={token: index for index, token in enumerate(vocabulary)}).save_pretrained(folder)
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=width,
        num_hidden_layers=layers,
        num_attention_heads=2,
        intermediate_size=2 * width,
        max_position_embeddings=positions,
        initializer_range=0.1,  # at BERT's 0.02, so small a model is slow to start learning
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        BertModel(config).save_pretrained(folder)
    return folder
