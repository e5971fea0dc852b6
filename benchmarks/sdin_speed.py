"""Times SDIN's training steps, on UW sentences grouped to the shape of English DLEF.

Ours and two baselines train every weight of the same model from the same start, with dropout, on the same batches.
Ours and `transformers.Trainer` use bf16 where the hardware has it; the padded loop is fp32 by definition.

    uf-convert --download uw && python benchmarks/sdin_speed.py
"""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments

from unified_factuality.models.document.mentions import Evidence
from unified_factuality.models.document.sdin.examples import Example, Group
from unified_factuality.models.document.sdin.joint import Joint
from unified_factuality.models.document.training import ENCODERS
from unified_factuality.models.neural import hardware, trainer
from unified_factuality.models.neural.loading import load_encoder
from unified_factuality.models.neural.memory import reusing_memory
from unified_factuality.models.neural.optimiser import Adam, sparse_word_gradients
from unified_factuality.models.neural.text_encoder import TextEncoder
from unified_factuality.schema.labels import LABELS
from unified_factuality.store.reading import Store

DOCUMENTS = (1150, 274, 279, 12, 12)  # Table 2 of Zhang et al., English, in the order of LABELS
MENTIONS = (4401, 574, 662, 37, 71)
PADDED_TO, BATCH_SIZE, LR = 150, 8, 1e-5
TRAINING_EPOCHS = 10 * 10 * 0.8  # passes over the corpus: ten folds, ten epochs, eight tenths of the documents

Batch = list[Example]
Tick = Callable[[], None]


def dlef_shaped(texts: Sequence[str], encoder: TextEncoder) -> list[Batch]:
    """As many documents as DLEF has. Table 2 gives only the mean number of mentions; 1 + Poisson spreads it."""
    chance = random.Random(0)
    sequences = [tuple(encoder.window(tokens, room=PADDED_TO - 2)) for tokens in encoder.tokenise(texts)]
    examples = []
    for size in 1 + np.random.default_rng(0).poisson(sum(MENTIONS) / sum(DOCUMENTS) - 1, sum(DOCUMENTS)):
        mentions = [Evidence(i, label) for i, label in enumerate(chance.choices(LABELS, MENTIONS, k=size))]
        group = Group(mentions, chance.choices(sequences, k=size))
        examples.append(Example.of(group, chance.choices(LABELS, DOCUMENTS)[0], True, chance))
    return trainer.shuffled_batches(examples, BATCH_SIZE, chance)


def sequences_of(batches: Sequence[Batch]) -> list[tuple[int, ...]]:
    return [sequence for batch in batches for example in batch for sequence in example.group.sequences]


class Padded(nn.Module):
    """SDIN on the encoder's own forward pass, padded to `length`, else to the batch's longest sentence."""

    def __init__(self, joint: Joint, length: int = 0) -> None:
        super().__init__()
        self.joint, self.length = joint, length

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        encoder = self.joint.encoder
        rows = {"input_ids": [list(sequence) for sequence in sequences_of([batch])]}
        padding = {"padding": "max_length", "max_length": self.length} if self.length else {}
        inputs = encoder.tokenizer.pad(rows, return_tensors="pt", **padding).to(encoder.model.device)
        vectors = encoder.model(**inputs).last_hidden_state[:, 0]
        return {"loss": self.joint.loss_of(self.joint.above_encoder(vectors, [e.group for e in batch]), batch)}


def _take_steps(adam: Adam, joint: Joint, batches: Sequence[Batch], tick: Tick) -> None:
    for batch in batches:
        trainer.take_step(adam, joint.loss, batch, LR)
        tick()


def ours(joint: Joint, batches: Sequence[Batch], steps: int, tick: Tick) -> None:
    adam = Adam(joint)
    with sparse_word_gradients(joint), reusing_memory():
        # Our Adam skips words that it has not met. Let it meet the corpus's, as it has after one epoch.
        words = torch.tensor(sorted({word for ids in sequences_of(batches) for word in ids}), device=hardware.device())
        (joint.encoder.model.get_input_embeddings()(words).sum() * 0).backward()
        adam.step(0)
        _take_steps(adam, joint, batches[:steps], tick)


def half_frozen(joint: Joint, batches: Sequence[Batch], steps: int, tick: Tick) -> None:
    """`--set frozen=0.5`, which learns something else. The frozen layers' one pass before the epochs is not timed."""
    joint.encoder.freeze(0.5)
    adam = Adam(joint.train())
    with joint.encoder.remembering(sequences_of(batches[:steps])), reusing_memory():
        _take_steps(adam, joint, batches[:steps], tick)


def padded_loop(joint: Joint, batches: Sequence[Batch], steps: int, tick: Tick) -> None:
    model, adam = Padded(joint, PADDED_TO), torch.optim.Adam(joint.parameters(), LR)
    for batch in batches[:steps]:
        model(batch)["loss"].backward()
        adam.step()
        adam.zero_grad()
        tick()


def stock_trainer(joint: Joint, batches: Sequence[Batch], steps: int, tick: Tick) -> None:
    class Ticks(TrainerCallback):
        def on_step_end(self, *args: Any, **kwargs: Any) -> None:
            tick()

    with tempfile.TemporaryDirectory() as folder:
        arguments = TrainingArguments(
            folder,
            max_steps=steps,
            per_device_train_batch_size=1,  # an item is a whole batch
            train_sampling_strategy="sequential",
            learning_rate=LR,
            lr_scheduler_type="constant",
            optim="adamw_torch_fused",
            max_grad_norm=0,  # SDIN does not clip
            bf16=hardware.accelerator().mixed_precision == "bf16",
            use_cpu=hardware.device().type == "cpu",
            remove_unused_columns=False,
            dataloader_pin_memory=False,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        dataset: Any = batches
        stock = Trainer(Padded(joint), arguments, lambda items: {"batch": items[0]}, dataset, callbacks=[Ticks()])
        stock.remove_callback(PrinterCallback)
        stock.train()


def products_alone(joint: Joint, batches: Sequence[Batch], steps: int, tick: Tick) -> None:
    """No training, but the limit for any: the three matrix products of each weight, in all layers but the last."""
    dtype = torch.bfloat16 if hardware.accelerator().mixed_precision == "bf16" else torch.float32
    weights = [p.detach().to(dtype) for layer in joint.encoder.layers[:-1] for p in layer.parameters() if p.ndim == 2]
    counts = [sum(map(len, sequences_of([batch]))) for batch in batches[:steps]]
    rows = {w.shape[1]: w.new_empty(max(counts), w.shape[1]).normal_() for w in weights}
    with reusing_memory():
        for count in counts:
            for weight in weights:
                inputs = rows[weight.shape[1]][:count]
                outputs = inputs @ weight.T
                torch.mm(outputs, weight)
                torch.mm(outputs.T, inputs)
            tick()


WAYS = {
    "padded_fp32_loop": padded_loop,
    "transformers_trainer": stock_trainer,
    "ours": ours,
    "matrix_products_alone": products_alone,
    "ours_half_frozen": half_frozen,
}


def _timed(way: str, encoder: str, batches: Sequence[Batch], steps: int) -> tuple[float, float]:
    """Tokens and seconds. The first step, which allocates the optimiser's state, is not timed."""
    marks = []

    def tick() -> None:
        if hardware.device().type == "cuda":
            torch.cuda.synchronize()
        marks.append(time.perf_counter())

    hardware.seed_all(0)
    WAYS[way](Joint(load_encoder(encoder)).to(hardware.device()).train(), batches, steps + 1, tick)
    return sum(map(len, sequences_of(batches[1 : steps + 1]))), marks[-1] - marks[0]


def measure(texts: Sequence[str], encoder: str, steps: int, rounds: int) -> dict[str, Any]:
    """Tokens are real ones, [CLS] and [SEP] included. The ways take turns, so that a busy machine slows them alike."""
    batches = dlef_shaped(texts, load_encoder(encoder))
    steps = min(steps, len(batches) - 1)
    setup = {
        "device": str(hardware.device()),
        "threads": torch.get_num_threads(),
        "precision": "bf16" if hardware.accelerator().mixed_precision == "bf16" else "fp32",
    }
    turns = [[*batches[at:], *batches[:at]] for at in range(0, rounds * steps, steps)]
    timings = np.array([[_timed(way, encoder, turn, steps) for way in WAYS] for turn in turns])
    tokens, seconds = timings.sum(0).T
    rates = dict(zip(WAYS, (tokens / seconds).tolist(), strict=True))
    ten_folds = TRAINING_EPOCHS * sum(map(len, sequences_of(batches)))
    return setup | {
        "tokens": int(tokens[0]),
        "tokens_per_second": rates,
        "in_each_round": dict(zip(WAYS, (timings[..., 0] / timings[..., 1]).T.round().tolist(), strict=True)),
        "speedup": {way: rates["ours"] / rates[way] for way in WAYS if way != "ours"},
        "ten_folds": {"tokens": ten_folds, "hours": ten_folds / rates["ours"] / 3600},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, help="the store; default $UF_DATA")
    parser.add_argument("--encoder", default=ENCODERS["en"])
    parser.add_argument("--steps", type=int, default=6, help="timed batches of eight documents, in each round")
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    if min(given.steps, given.rounds) < 1:
        parser.error("--steps and --rounds must be at least 1")
    documents = Store(given.data).splits("uw")["train"]
    texts = [d.sentences[index].text for d in documents for index in sorted({m.sentence for m in d.mentions})]
    print(json.dumps(measure(texts, given.encoder, given.steps, given.rounds), indent=2))


if __name__ == "__main__":
    main()
