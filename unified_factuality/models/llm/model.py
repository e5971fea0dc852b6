"""Puts each item to a language model as a chat, after an instruction and some examples from the training data."""

import random
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from statistics import median, mode
from typing import Any

import msgspec

from unified_factuality.errors import UserError
from unified_factuality.models.llm.prompt import answer_in, read_prompt
from unified_factuality.models.llm.server import Server, checked_url
from unified_factuality.models.protocol import Context
from unified_factuality.schema.labels import Label
from unified_factuality.schema.predictions import Prediction
from unified_factuality.schema.recipes import known_configs
from unified_factuality.schema.records import Document
from unified_factuality.tasks import TASKS
from unified_factuality.tasks.task import Item

Chat = list[dict[str, str]]
_REMINDERS = {
    "mention": "Answer with one number from -3 to 3, and nothing else.",
    "document": "Answer with one of CT+, PS+, CT-, PS- and Uu, and nothing else.",
}


class LanguageModel:
    """docs/llm.md explains the settings."""

    tasks = ("mention", "document")
    neutral_settings = ("key_variable", "send_restricted", "concurrency", "retries", "timeout")

    def __init__(
        self,
        url: str = "",
        model: str = "",
        prompt: str = "",
        shots: int = 0,
        temperature: float | None = 0.0,
        max_tokens: int = 1024,
        extra: str = "",
        key_variable: str = "OPENAI_API_KEY",
        send_restricted: bool = False,
        concurrency: int = 16,
        retries: int = 5,
        timeout: float = 300.0,
    ) -> None:
        self.server = Server(checked_url(url), key_variable, concurrency, retries, timeout)
        if not model:
            raise UserError("llm needs the name that the server has for the model", hint="Add --set model=NAME")
        if min(shots, max_tokens, retries) < 0 or min(concurrency, timeout) <= 0:
            raise UserError("shots, max_tokens and retries take 0 or more, and concurrency and timeout more than 0")
        self.model, self.prompt_file, self.shots, self.send_restricted = model, prompt, shots, send_restricted
        self.options: dict[str, Any] = {}
        if temperature is not None:
            self.options["temperature"] = temperature
        if max_tokens:
            self.options["max_tokens"] = max_tokens
        try:
            self.options |= msgspec.json.decode(extra or "{}", type=dict[str, Any])
        except msgspec.DecodeError as error:
            raise UserError(f"the setting extra takes a JSON object: {error}") from error
        self.unreadable = 0

    def check_restricted(self, configs: Sequence[str]) -> None:
        if configs and not self.server.is_loopback and not self.send_restricted:
            cause = f"the text of {', '.join(configs)} is restricted, and {self.server.url} is no loopback address"
            raise UserError(cause, hint="If your licence allows sending it there, add --set send_restricted=true")

    def fit(self, train: Sequence[Document], validation: Sequence[Document], context: Context) -> None:
        self.task, self.end_to_end = TASKS[context.task], context.end_to_end
        self.prompt = read_prompt(self.prompt_file, self.task)
        if self.options.get("temperature") != 0:
            self.options["seed"] = context.seed  # else each seed would get the first one's cached replies
        examples = [(document, item) for document in train for item in self.task.items(document)]
        self.fallback = self._usual_answer([item for _, item in examples])
        shots = self._drawn(examples, random.Random(context.seed))
        self.check_restricted(_restricted(document for document, _ in shots))
        self.opening: Chat = [_turn("system", self.prompt.instruction)] if self.prompt.instruction else []
        for document, item in shots:
            question = self.prompt.question(self.task.model_input(document, self.end_to_end), item)
            answer = self.task.gold_class(item) if self.task.unit == "document" else str(round(item.score or 0))
            self.opening += [_turn("user", question), _turn("assistant", answer)]

    def predict(self, documents: Sequence[Document]) -> list[Prediction]:
        self.check_restricted(_restricted(documents))
        chats = {
            item.id: [*self.opening, _turn("user", self.prompt.question(document, item))]
            for document in documents
            for item in self.task.asked(document)
        }
        replies = self._replies(chats)
        reminder = _turn("user", _REMINDERS[self.task.unit])
        again = {
            item: [*chats[item], _turn("assistant", reply.strip() or "..."), reminder]
            for item, reply in replies.items()
            if answer_in(reply) is None
        }
        replies |= self._replies(again)
        self.unreadable, predictions = 0, []
        for item, reply in replies.items():
            if (answer := answer_in(reply)) is None:
                self.unreadable += 1
                answer = self.fallback
            predictions.append(Prediction(item, label=answer) if isinstance(answer, str) else Prediction(item, answer))
        return predictions

    def _replies(self, chats: Mapping[str, Chat]) -> dict[str, str]:
        return self.server.replies(
            {item: {"model": self.model, "messages": chat, "options": self.options} for item, chat in chats.items()}
        )

    def _usual_answer(self, items: Sequence[Item]) -> float | Label:
        if not items:
            return "Uu"
        if self.task.unit == "document":
            return mode(sorted(item.label for item in items if item.label))
        return float(median(item.score for item in items if item.score is not None))

    def _drawn(self, examples: list[tuple[Document, Item]], rng: random.Random) -> list[tuple[Document, Item]]:
        """From each class in turn, the commonest first: a plain draw from news would show little but +3."""
        if self.shots > len(examples):
            raise UserError(f"{self.shots} shots are more than the {len(examples):,} items of the training data")
        by_class: dict[str, list[tuple[Document, Item]]] = {}
        for document, item in rng.sample(examples, len(examples)):
            by_class.setdefault(self.task.gold_class(item), []).append((document, item))
        turns = zip_longest(*sorted(by_class.values(), key=len, reverse=True))
        shots = [example for turn in turns for example in turn if example][: self.shots]
        rng.shuffle(shots)
        return shots


def _turn(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}


def _restricted(documents: Iterable[Document]) -> list[str]:
    """For a model that is called without the harness, which also knows the terms of a user's own corpora."""
    configs = {document.config for document in documents} & known_configs().keys()
    return sorted(config for config in configs if known_configs()[config].licence.terms == "restricted")
