"""Asks an OpenAI-compatible server: several requests at once, each reply cached on disk."""

import hashlib
import ipaddress
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import msgspec

from unified_factuality import atomic, progress
from unified_factuality.errors import UserError
from unified_factuality.paths import cache_folder

if TYPE_CHECKING:
    from openai import OpenAI

Request = dict[str, Any]
_URL_HINT = "Give the server's address, such as --set url=http://127.0.0.1:8000/v1"


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: list[_Choice]


def checked_url(url: str) -> str:
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise UserError("llm needs a url that begins with http:// or https://", hint=_URL_HINT)
    if "@" in parts.netloc or parts.query or parts.fragment:
        hint = "Settings are stored with the results. Put a key in the variable OPENAI_API_KEY."
        raise UserError("the url may hold no password and no query", hint=hint)
    return parts.geturl().rstrip("/").removesuffix("/chat/completions")


@dataclass(frozen=True)
class Server:
    url: str
    key_variable: str
    concurrency: int
    retries: int
    timeout: float

    @property
    def is_loopback(self) -> bool:
        """Judged by the address as it is written. No name is looked up."""
        host = urlsplit(self.url).hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

    def replies(self, requests: Mapping[str, Request]) -> dict[str, str]:
        """The reply to each item's request. Equal requests are sent once, and cached ones not at all."""
        files = {item: self._cache_file(request) for item, request in requests.items()}
        if unsent := {file: item for item, file in files.items() if not file.exists()}:
            with self._client() as client, progress.bar(f"{len(unsent):,} requests", len(unsent)) as advance:
                threads = ThreadPoolExecutor(self.concurrency)
                try:
                    sent = [threads.submit(self._send, client, item, requests[item], f) for f, item in unsent.items()]
                    for future in as_completed(sent):
                        future.result()
                        advance(1)
                finally:
                    threads.shutdown(cancel_futures=True)  # replies on their way are paid for, so they are awaited
        return {item: file.read_text("utf-8", errors="replace") for item, file in files.items()}

    def _cache_file(self, request: Request) -> Path:
        name = hashlib.sha256(msgspec.json.encode([self.url, request], order="sorted")).hexdigest()
        return cache_folder() / "llm" / name[:2] / f"{name}.txt"

    def _client(self) -> "OpenAI":
        try:
            import openai
        except ImportError as error:
            raise UserError("llm needs openai", hint='In the checkout, run: pip install ".[bench]"') from error
        # Text for a loopback address must not leave the machine by a proxy or a redirect.
        http = openai.DefaultHttpxClient(trust_env=not self.is_loopback, follow_redirects=False)
        key = self._key or "none"  # the client wants one, and local servers ignore it
        return openai.OpenAI(
            base_url=self.url, api_key=key, max_retries=self.retries, timeout=self.timeout, http_client=http
        )

    @property
    def _key(self) -> str:
        return os.environ.get(self.key_variable, "").strip()

    def _send(self, client: "OpenAI", item: str, request: Request, file: Path) -> None:
        import openai

        try:
            response = client.chat.completions.with_raw_response.create(
                model=request["model"], messages=request["messages"], extra_body=request["options"]
            )
            choices = msgspec.json.decode(response.content, type=_Completion).choices
        except openai.APIStatusError as error:
            raise self._refusal(item, error.status_code, error.response.text) from None
        except openai.APIConnectionError as error:
            hint = "Is the server running? Replies so far are cached: the same command goes on from there."
            raise UserError(f"no reply to {self.retries + 1} tries: {error}", self.url, hint=hint) from None
        except msgspec.DecodeError as error:
            raise UserError(f"the reply is no chat completion: {error}", self.url, hint=_URL_HINT) from None
        reply = (choices[0].message.content or "") if choices else ""
        if choices and choices[0].finish_reason == "length":
            reply = reply.rpartition("\n")[0]  # a line that was cut off may have meant something else
        atomic.write_bytes(file, reply.encode())

    def _refusal(self, item: str, status: int, body: str) -> UserError:
        if self._key:
            body = body.replace(self._key, "KEY")
        if status in (401, 403):
            hint = f"Put the server's key in the variable {self.key_variable}."
        elif status == 404:
            hint = "Check the settings model and url. Most urls end in /v1."
        else:
            hint = "Replies so far are cached: the same command goes on from there."
        said = " ".join(body.split())[:300]
        return UserError(f"the server answered {status} for {item}: {said!r}", self.url, hint=hint)
