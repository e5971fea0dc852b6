"""A loopback stand-in for the Hugging Face Hub: the requests that huggingface_hub and datasets make for a dataset.

Parquet goes by the LFS protocol and the rest inline, as on the Hub without Xet.
"""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

TOKEN = "hf_stand_in"
Reply = tuple[int, Any, dict[str, str]]
REPO = r"(?P<name>[^/]+/[^/]+)"


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def refusal(status: int, message: str, code: str = "") -> Reply:
    return status, {"error": message}, {"X-Error-Message": message, "X-Error-Code": code}


@dataclass
class Repository:
    private: bool = True
    files: dict[str, bytes] = field(default_factory=lambda: {".gitattributes": b"*.parquet filter=lfs\n"})
    commits: list[tuple[str, str]] = field(default_factory=lambda: [("initial commit", "")])

    @property
    def sha(self) -> str:
        return blob_id(repr(self.commits).encode())


class Hub(ThreadingHTTPServer):
    """`faults` maps a route to what its next requests meet: a status, or one of the names in `answer`."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories: dict[str, Repository] = {}
        self.objects: dict[str, bytes] = {}
        self.faults: dict[str, list[int | str]] = {}
        self.received: list[tuple[str, bytes]] = []


class Handler(BaseHTTPRequestHandler):
    server: Hub
    ROUTES = (
        ("POST", "/api/repos/create", "create"),
        ("POST", "/api/validate-yaml", "validate"),
        ("POST", f"/api/datasets/{REPO}/preupload/main", "preupload"),
        ("POST", rf"/datasets/{REPO}\.git/info/lfs/objects/batch", "batch"),
        ("PUT", "/objects/(?P<oid>.+)", "upload"),
        ("POST", f"/api/datasets/{REPO}/commit/main", "commit"),
        ("PUT", f"/api/datasets/{REPO}/settings", "settings"),
        ("GET", f"/api/datasets/{REPO}/commits/[^/]+", "history"),
        ("GET", f"/api/datasets/{REPO}/tree/[^/]+/?(?P<folder>.*)", "tree"),
        ("POST", f"/api/datasets/{REPO}/paths-info/[^/]+", "paths"),
        ("GET", f"/api/datasets/{REPO}(?:/revision/[^/]+)?", "info"),
        ("GET HEAD", f"/datasets/{REPO}/resolve/[^/]+/(?P<path>.+)", "resolve"),
    )

    def log_message(self, *_: Any) -> None:
        pass

    def answer(self) -> None:
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = unquote(urlsplit(self.path).path)
        matches = ((name, re.fullmatch(rule, path)) for verbs, rule, name in self.ROUTES if self.command in verbs)
        route, match = next((found for found in matches if found[1]), ("unknown", None))
        self.server.received.append((route, self.body))
        fault = (self.server.faults.get(route) or [None]).pop(0)
        if fault == "drop":
            return
        if fault == "rate limit":
            status, content, headers = 429, {"error": "slow down"}, {"RateLimit": '"api";r=0;t=45'}
        elif fault == "error page":
            status, content, headers = 502, b"<html>Bad Gateway</html>", {"Content-Type": "text/html"}
        elif isinstance(fault, int):
            status, content, headers = fault, {"error": "refused"}, {"Retry-After": "7"} if fault == 429 else {}
        else:
            status, content, headers = self.dispatch(route, match.groupdict()) if match else refusal(404, "no route")
        if fault == "drop after":
            return
        payload = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(payload), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(payload)

    do_GET = do_HEAD = do_POST = do_PUT = answer

    def dispatch(self, route: str, arguments: dict[str, Any]) -> Reply:
        token = self.headers.get("Authorization")
        if token not in (None, f"Bearer {TOKEN}"):
            return refusal(401, "Invalid credentials in Authorization header")
        if not token and route in ("create", "preupload", "batch", "commit", "settings"):
            return refusal(401, "Invalid username or password.")
        if "name" in arguments:
            arguments["repository"] = found = self.server.repositories.get(arguments.pop("name"))
            if found is None or (found.private and not token):
                return refusal(404 if token else 401, "Repository not found", "RepoNotFound")
        reply = getattr(self, route)(**arguments)
        return reply if isinstance(reply, tuple) else (200, reply, {})

    def create(self) -> Any:
        asked = json.loads(self.body)
        name = f"{asked['organization']}/{asked['name']}"
        reply = {"url": f"{self.server.url}/datasets/{name}"}
        if name in self.server.repositories:
            return 409, reply, {}
        self.server.repositories[name] = Repository(bool(asked.get("private")) or asked.get("visibility") == "private")
        return reply

    def validate(self) -> Any:
        return {"warnings": [], "errors": []}

    def preupload(self, repository: Repository) -> Any:
        def mode(path: str) -> dict[str, Any]:
            large, old = path.endswith(".parquet"), repository.files.get(path)
            oid = None if old is None else hashlib.sha256(old).hexdigest() if large else blob_id(old)
            return {"path": path, "uploadMode": "lfs" if large else "regular", "shouldIgnore": False, "oid": oid}

        return {"files": [mode(file["path"]) for file in json.loads(self.body)["files"]]}

    def batch(self, repository: Repository) -> Any:
        objects = json.loads(self.body)["objects"]
        for wanted in objects:
            if wanted["oid"] not in self.server.objects:
                wanted["actions"] = {"upload": {"href": f"{self.server.url}/objects/{wanted['oid']}"}}
        return {"transfer": "basic", "objects": objects}

    def upload(self, oid: str) -> Any:
        if hashlib.sha256(self.body).hexdigest() != oid:
            return refusal(400, "the content is not that of its id")
        self.server.objects[oid] = self.body
        return {}

    def commit(self, repository: Repository) -> Any:
        header, *changes = map(json.loads, self.body.splitlines())
        if header["value"].get("parentCommit", repository.sha) != repository.sha:
            return refusal(412, "A commit has happened since.")
        files = dict(repository.files)
        for kind, value in ((change["key"], change["value"]) for change in changes):
            if kind == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif kind == "lfsFile":
                files[value["path"]] = self.server.objects[value["oid"]]
            elif kind != "deletedFile" or files.pop(value["path"], None) is None:
                return refusal(404, "A file with this name doesn't exist", "EntryNotFound")
        repository.files = files
        repository.commits.append((header["value"]["summary"], header["value"]["description"]))
        name = self.path.removeprefix("/api/").removesuffix("/commit/main")
        return {"commitUrl": f"{self.server.url}/{name}/commit/{repository.sha}", "commitOid": repository.sha}

    def settings(self, repository: Repository) -> Any:
        asked = json.loads(self.body)
        repository.private = bool(asked.get("private")) or asked.get("visibility") == "private"
        return {}

    def history(self, repository: Repository) -> Any:
        same = {"authors": [], "date": "2024-01-01T00:00:00.000Z"}
        commits = enumerate(repository.commits)
        return [{"id": f"{n:040}", "title": title, "message": text, **same} for n, (title, text) in commits][::-1]

    def info(self, repository: Repository) -> Any:
        siblings = [{"rfilename": path} for path in repository.files]
        name = "/".join(urlsplit(self.path).path.split("/")[3:5])
        return {"id": name, "sha": repository.sha, "private": repository.private, "siblings": siblings}

    def entries(self, repository: Repository) -> list[dict[str, Any]]:
        folders = {path[:at] for path in repository.files for at, letter in enumerate(path) if letter == "/"}
        return [
            *({"type": "directory", "path": path, "oid": "0" * 40} for path in sorted(folders)),
            *({"type": "file", "path": p, "size": len(c), "oid": blob_id(c)} for p, c in repository.files.items()),
        ]

    def tree(self, repository: Repository, folder: str) -> Any:
        rule = re.escape(folder and f"{folder}/") + (".+" if "recursive=true" in self.path.lower() else "[^/]+")
        found = [entry for entry in self.entries(repository) if re.fullmatch(rule, entry["path"])]
        return found or refusal(404, "Entry not found", "EntryNotFound")

    def paths(self, repository: Repository) -> Any:
        return [entry for entry in self.entries(repository) if entry["path"] in parse_qs(self.body.decode())["paths"]]

    def resolve(self, repository: Repository, path: str) -> Reply:
        if (content := repository.files.get(path)) is None:
            return refusal(404, "Entry not found", "EntryNotFound")
        headers = {"ETag": f'"{blob_id(content)}"', "X-Repo-Commit": repository.sha}
        if wanted := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            return 206, content[int(wanted[1]) : int(wanted[2]) + 1], headers
        return 200, content, headers
