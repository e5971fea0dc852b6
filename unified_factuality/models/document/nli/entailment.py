"""A pretrained model of natural language inference, from the Hub or a folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from unified_factuality.errors import UserError
from unified_factuality.models.document.nli.reading import Relation
from unified_factuality.models.neural.hardware import predicting
from unified_factuality.models.neural.loading import is_downloaded, quietly
from unified_factuality.progress import say

_MOST_TOKENS = 320
_TOKENS_AT_ONCE = 2048
_CLASSES = ("entail", "neutral", "contradict")


class Entailment:
    """Code that comes with a model is never run."""

    def __init__(self, name: str, revision: str | None = None) -> None:
        source = str(Path(name).expanduser()) if name.startswith("~") else name
        options: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
        try:
            options["local_files_only"] = is_downloaded(source, revision)
            if revision and not options["local_files_only"]:
                say(f"Downloading {name} from the Hugging Face Hub, this once.")
            with quietly():
                self._tokenizer = AutoTokenizer.from_pretrained(source, **options)
                self._network = AutoModelForSequenceClassification.from_pretrained(
                    source, dtype=torch.float32, **options
                )
        except Exception as error:  # the Hub client, its HTTP library, safetensors and tokenizers share no base
            reason = (str(error).strip().splitlines() or [type(error).__name__])[0]
            hint = "Its first use downloads it. Offline, give the folder of a copy: --nli DIR, or --set nli=DIR."
            raise UserError(f"cannot load the entailment model: {reason}", name, hint=hint) from error
        config = self._network.config
        labels = {str(label).lower(): int(index) for index, label in config.id2label.items()}
        self._columns = [index for wanted in _CLASSES for label, index in labels.items() if label.startswith(wanted)]
        if len(self._columns) != len(_CLASSES):
            cause = f"the model's classes are {', '.join(labels)}, not entailment, neutral and contradiction"
            raise UserError(cause, name, hint="Give a model that was trained on MNLI or XNLI.")
        self._most_tokens = min(_MOST_TOKENS, getattr(config, "max_position_embeddings", 512) - 2)

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[Relation]:
        """For each premise and hypothesis. Pairs of like length go together, so that little is padding."""
        encoded = [self._tokenizer(*pair, truncation=True, max_length=self._most_tokens) for pair in pairs]
        waiting = sorted(range(len(pairs)), key=lambda index: -len(encoded[index]["input_ids"]))
        relations: dict[int, Relation] = {}
        while waiting:
            longest = len(encoded[waiting[0]]["input_ids"])
            fitting = waiting[: max(_TOKENS_AT_ONCE // longest, 1)]
            batch = [index for index in fitting if len(encoded[index]["input_ids"]) >= longest // 2]
            with predicting(self._network):
                inputs = self._tokenizer.pad([encoded[index] for index in batch], return_tensors="pt")
                logits = self._network(**inputs.to(self._network.device)).logits[:, self._columns]
            for index, row in zip(batch, logits.float().softmax(-1).tolist(), strict=True):
                relations[index] = Relation(*row)
            waiting = waiting[len(batch) :]
        return [relations[index] for index in range(len(pairs))]
