"""Puts a repository on the Hugging Face Hub, in one commit."""

import tempfile
from collections.abc import Collection, Mapping
from json import JSONDecodeError
from pathlib import Path
from time import sleep

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, constants, get_token
from huggingface_hub.errors import OfflineModeIsEnabled, RepositoryNotFoundError
from huggingface_hub.utils import parse_ratelimit_headers

from unified_factuality.errors import UserError
from unified_factuality.progress import say
from unified_factuality.sharing.repository import Files, stale
from unified_factuality.store.manifest import CARD

_ATTEMPTS = 4
_LONGEST_WAIT = 301  # the Hub counts requests in windows of five minutes
_PASSING = (408, 412, 429, 500, 502, 503, 504)  # 412: someone else committed between our look and our commit
_TITLE, _CONFIGS = "Publish with unified_factuality", "Configs:"
_LOG_IN = "Run `hf auth login`, or set HF_TOKEN, with a token that may write."


def upload(name: str, files: Files, configs: Collection[str], public: bool) -> tuple[str, list[str]]:
    """The repository's address, and the files removed from it."""
    if not (token := get_token()):
        raise UserError("you are not logged in to the Hugging Face Hub", hint=_LOG_IN)
    api, removed, attempt = HfApi(token=token), set[str](), 0
    while True:
        attempt += 1
        try:
            # Each attempt starts by looking, so a commit whose answer was lost is not made twice.
            _attempt(api, name, files, configs, public, removed)
            return f"{constants.ENDPOINT}/datasets/{name}", sorted(removed)
        except UserError:
            raise
        except Exception as error:  # which classes these are depends on the release of huggingface_hub
            wait = _wait_after(error, name, attempt)
            say(f"The Hub did not take the upload; trying again in {wait} s.")
            sleep(wait)


def _attempt(api: HfApi, name: str, files: Files, configs: Collection[str], public: bool, removed: set[str]) -> None:
    try:
        found = api.dataset_info(name)
    except RepositoryNotFoundError:
        api.create_repo(name, repo_type="dataset", private=not public, exist_ok=True)
        found = api.dataset_info(name)
    if not found.private and not public:
        hint = "Nothing was published. Pass --public if everyone may see this data, or choose another name."
        raise UserError(f"{name} exists and is public", hint=hint)
    if found.private and public:
        _check_history(api, name, configs)
    present, old_card = {file.rfilename for file in found.siblings or ()}, None
    if CARD in present:
        with tempfile.TemporaryDirectory() as cache:
            path = api.hf_hub_download(name, CARD, repo_type="dataset", revision=found.sha, cache_dir=cache)
            old_card = Path(path).read_text(encoding="utf-8", errors="replace")
    dropped = stale(files, present, old_card, name)
    removed.update(dropped)
    api.create_commit(
        name,
        [*(CommitOperationAdd(*file) for file in files.items()), *map(CommitOperationDelete, dropped)],
        commit_message=_TITLE,
        commit_description=" ".join([_CONFIGS, *configs]),
        repo_type="dataset",
        parent_commit=found.sha,
    )
    if found.private and public:
        api.update_repo_settings(name, private=False, repo_type="dataset")


def _check_history(api: HfApi, name: str, configs: Collection[str]) -> None:
    """Making a repository public shows all that it ever held."""
    for commit in api.list_repo_commits(name, repo_type="dataset"):
        ours = commit.title == _TITLE and set(commit.message.split()) <= {_CONFIGS, *configs}
        if not ours and commit.title != "initial commit":
            hint = "Nothing was published. Choose another name, or make it public yourself in its settings."
            raise UserError(f"{name} is private, and its history holds more than what you publish now", hint=hint)


def _wait_after(error: BaseException, name: str, attempt: int) -> int:
    """Seconds until the next attempt. Raises where another would not help."""
    first = error
    while getattr(error, "response", None) is None and error.__cause__:  # uploads wrap the answer that they got
        error = error.__cause__
    response = getattr(error, "response", None)
    status = None if response is None else response.status_code
    detail = " ".join(str(getattr(error, "server_message", None) or error).split()) or type(error).__name__
    if isinstance(error, OfflineModeIsEnabled):
        raise UserError("HF_HUB_OFFLINE is set, so nothing can be uploaded", hint="Unset it, or use --to DIR.")
    if status == 401:
        raise UserError("the Hub did not accept your token (401)", hint=_LOG_IN)
    if status == 403:
        raise UserError(f"your token may not write to {name} (403: {detail})", hint=f"Check the owner. {_LOG_IN}")
    refused = status not in _PASSING if status else _is_refusal(first)
    if refused:
        raise UserError(f"the Hub refused the upload: {detail}") from first
    wait: int = 2**attempt
    if response is not None:
        wait = _asked_pause(response.headers, status) or wait
    if attempt == _ATTEMPTS or wait > _LONGEST_WAIT:
        cause = f"the Hub answered {status}" if status else f"the connection to {constants.ENDPOINT} failed"
        cause = "the Hub is limiting your requests (429)" if status == 429 else f"{cause}: {detail}"
        raise UserError(cause, hint="A commit is whole or absent, so run the same command again later.") from first
    return wait


def _is_refusal(error: BaseException) -> bool:
    """Without a status it is the connection, unless the library refused what it was given.

    The library reads the answer on a card as JSON before it looks at the status, so a proxy's error page comes as a
    JSONDecodeError.
    """
    return isinstance(error, ValueError | TypeError) and not isinstance(error, JSONDecodeError)


def _asked_pause(headers: Mapping[str, str], status: int | None) -> int | None:
    if status == 429 and (limit := parse_ratelimit_headers(headers)):
        return limit.reset_in_seconds + 1  # the header's seconds are rounded
    asked = headers.get("Retry-After", "")
    return int(asked) if asked.isdecimal() else None
