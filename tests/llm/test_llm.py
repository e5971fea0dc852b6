"""`llm` through `uf.run`, against a server of our own on 127.0.0.1."""

import json
import socket
import statistics
import threading

import pytest

import unified_factuality as uf
from benchmarks.chat_server import completion, serving
from unified_factuality.models.llm.model import LanguageModel
from unified_factuality.models.llm.server import Server
from unified_factuality.schema.records import Document

ROWS = [f"train,Crew {n} sailed.,sailed,{score}" for n, score in enumerate([3, 3, 2.2, 1, 0, -1, -3])]
ROWS += ["dev,Guards waited.,waited,3", "test,It rained.,rained,3", "test,It never snowed.,snowed,-3"]
ROWS += ["test,It may hail.,hail,1", "test,It froze.,froze,3"]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("llm")
    (folder / "own.csv").write_text("split,text,trigger,score\n" + "\n".join(ROWS))
    return uf.convert(folder / "own.csv", folder / "store", name="own").store


@pytest.fixture
def server(store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("UF_DATA", str(store))
    monkeypatch.setenv("UF_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with serving(lambda request: "-3" if "never" in last(request) else "3") as running:
        yield running


def last(request):
    return request["messages"][-1]["content"]


def run(server, config="own", options=None, **settings):
    return uf.run("llm", config, settings={"url": server.url, "model": "m", **settings}, **options or {})[0]


def test_each_test_item_is_asked_once_and_then_cached(server):
    done = run(server)
    assert (done.name, done.scores.metrics["mae"], done.seeds[0].unreadable) == ("llm+model=m", 0.5, 0)
    assert (len(server.requests), server.requests[0]["temperature"]) == (4, 0)
    assert run(server, options={"force": True, "seeds": [0, 1]}, concurrency=2).name == done.name
    assert len(server.requests) == 4
    run(server, model="other")
    run(server, extra='{"top_k": 1}', temperature="none", options={"seeds": [0, 1]})
    assert len(server.requests) == 16
    assert {(r["top_k"], r["seed"], "temperature" in r) for r in server.requests[8:]} == {(1, 0, False), (1, 1, False)}


def test_shots_come_by_seed_from_training_data_and_from_every_class(server):
    run(server, shots=5, options={"seeds": range(4)})
    openings = {tuple(turn["content"] for turn in request["messages"][1:-1]) for request in server.requests}
    assert len(openings) == 4
    for opening in openings:
        assert all("Crew" in question for question in opening[::2])
        assert {uf.label_of(int(answer)) for answer in opening[1::2]} == {"CT+", "PS+", "Uu", "PS-", "CT-"}
    run(server, shots=5, options={"force": True})
    assert len(server.requests) == 16


def test_an_unreadable_reply_is_asked_once_more_and_then_counts_as_the_median(server):
    def answer(request):
        question, is_second = request["messages"][1]["content"], len(request["messages"]) > 2
        if "froze" in question:
            return 200, {}, completion("-2", "length")
        if "hail" in question:
            return 200, {}, completion(None)
        return "2" if is_second or "rained" in question else "Hard to say."

    server.answer = answer
    done = run(server)
    scores = [json.loads(line)["score"] for line in (done.folder / "seed-0.jsonl").read_text().splitlines()]
    assert (scores, done.seeds[0].unreadable, len(server.requests)) == ([2, 2, 1, 1], 2, 7)
    assert "On own, 2 of the 4 answers of llm+model=m could not be read" in uf.table("own").text


def test_requests_run_side_by_side(server):
    all_here = threading.Barrier(4, timeout=20)
    server.answer = lambda request: str(all_here.wait())
    assert run(server, concurrency=4, retries=0).seeds[0].unreadable == 0


def test_a_busy_server_is_tried_again(server):
    responses = [(429, {"retry-after-ms": "1"}, "slow down"), (503, {"retry-after-ms": "1"}, "loading")]
    server.answer = lambda request: responses.pop() if responses else "3"
    assert (run(server, concurrency=1).seeds[0].unreadable, len(server.requests)) == (0, 6)


def test_a_stopped_run_goes_on_from_its_cache(server):
    server.answer = lambda request: "3" if len(server.requests) <= 2 else (400, {}, "too long")
    with pytest.raises(uf.UserError, match=r"answered 400 for own/.*too long"):
        run(server, concurrency=1)
    server.requests.clear()
    server.answer = lambda request: "3"
    run(server)
    assert len(server.requests) == 2


def test_the_key_is_sent_but_never_stored_or_shown(server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "invented-key")
    run(server)
    assert server.keys == {"Bearer invented-key"}
    assert not any(b"invented-key" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    server.answer = lambda request: (401, {}, "wrong key invented-key")
    with pytest.raises(uf.UserError, match="OPENAI_API_KEY") as refusal:
        run(server, model="other")
    assert "invented-key" not in str(refusal.value)


def test_neither_a_proxy_nor_a_redirect_gets_text_for_a_loopback_address(server, monkeypatch):
    with serving(lambda request: "3") as other:
        for name in ("HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, other.url.removesuffix("/v1"))
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        server.answer = lambda request: (307, {"Location": f"{other.url}/chat/completions"}, "")
        with pytest.raises(uf.UserError, match="answered 307"):
            run(server)
    assert other.requests == []


@pytest.mark.parametrize("end_to_end", [False, True])
def test_documents(end_to_end, server, sample_store):
    server.answer = lambda request: "No idea."
    done = run(
        server, "dlef_en", {"data": sample_store, "end_to_end": end_to_end, "folds": [0]}, shots=1, concurrency=1
    )
    splits = uf.Store(sample_store).splits("dlef_en")
    labels = {json.loads(line)["label"] for line in (done.folder / "seed-0.jsonl").read_text().splitlines()}
    assert labels == {statistics.mode(sorted(document.label for document in splits["train"]))}
    _, shot, _, asked = (turn["content"] for turn in server.requests[0]["messages"])
    assert splits["test"][0].sentences[0].text in asked
    assert ['"class"' in shot, '"class"' in asked] == [not end_to_end] * 2


def test_restricted_text_stays_on_this_machine(server, sample_store, monkeypatch):
    assert run(server, "factbank", {"data": sample_store}).scores.items
    asked = []

    def no_connection(*arguments, **options):
        raise AssertionError("the refusal must come before any connection")

    monkeypatch.setattr(socket, "getaddrinfo", no_connection)
    monkeypatch.setattr(socket.socket, "connect", no_connection)
    monkeypatch.setattr(Server, "is_loopback", False)  # our own server plays the distant one
    monkeypatch.setattr(Server, "replies", lambda _, requests: asked.extend(requests) or dict.fromkeys(requests, "3"))
    for config, options in [("factbank", {}), ("uw", {"train_on": "factbank"})]:
        with pytest.raises(uf.UserError, match=r"(?s)factbank is restricted.*send_restricted"):
            run(server, config, {"data": sample_store, **options}, shots=1)
    with pytest.raises(uf.UserError, match="factbank is restricted"):
        LanguageModel(server.url, "m").predict([Document("factbank/1", "1", "factbank", "en", (), ())])
    assert asked == []
    run(server, "factbank", {"data": sample_store}, shots=1, send_restricted=True)
    assert asked


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ("127.0.0.1", True),
        ("LOCALHOST:80", True),
        ("[::1]:8", True),
        ("127.0.0.1.invalid", False),
        ("a.invalid", False),
    ],
)
def test_which_addresses_are_loopback(host, expected):
    """Only the text is read: nothing is sent."""
    assert LanguageModel(f"http://{host}/v1", "m").server.is_loopback is expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"url": ""}, "needs a url"),
        ({"url": "127.0.0.1:{port}/v1"}, "needs a url"),
        ({"url": "http://me:secret@127.0.0.1:{port}/v1"}, "no password"),
        ({"url": "http://127.0.0.1:{port}"}, "end in /v1"),
        ({"model": ""}, "--set model=NAME"),
        ({"shots": "8"}, "more than the 7 items"),
        ({"concurrency": "0"}, "more than 0"),
        ({"extra": "top_k=1"}, "JSON object"),
        ({"prompt": "nowhere.txt"}, "no such prompt file"),
    ],
)
def test_refusals(settings, message, server):
    with pytest.raises(uf.UserError, match=message):
        run(server, **{name: value.format(port=server.server_port) for name, value in settings.items()})


def test_a_server_that_is_no_chat_server_or_does_not_reply(server):
    server.answer = lambda request: (200, {"Content-Type": "text/html"}, "<html>")
    with pytest.raises(uf.UserError, match="no chat completion"):
        run(server)
    server.answer = lambda request: threading.Event().wait()
    with pytest.raises(uf.UserError, match="no reply to 1 tries"):
        run(server, retries=0, timeout=0.05)
