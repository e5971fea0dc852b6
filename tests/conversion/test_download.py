import hashlib
import itertools
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest

import unified_factuality as uf
from unified_factuality.paths import shipped
from unified_factuality.schema.recipes import known_configs

XML = shipped("converters/dlef/sample/english.xml").read_bytes()
BLOB = hashlib.sha1(b"blob %d\0" % len(XML) + XML).hexdigest()


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.on_request()
        body = self.server.files.get(unquote(self.path))
        is_busy = self.path.startswith("/busy/") and self.server.asked.count(self.path) < 3
        self.send_response(503 if is_busy else 404 if body is None else 200)
        self.send_header("Content-Length", len(XML) if self.path.startswith("/cut/") else len(body or b""))
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.asked, server.on_request = [], lambda: None
        server.files = {"/cut/e.xml": XML[:99], "/wrong/e.xml": XML + b" ", "/good/e.xml": XML, "/busy/e.xml": XML}
        monkeypatch.setenv("UF_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("UF_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr("unified_factuality.conversion.download.FIRST_PAUSE_SECONDS", 0)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def download(tmp_path, *folders):
    sources = "".join(
        f'[[configs.news.sources]]\nurl = "https://corpus.invalid/{folder}"\n'
        f'files = {{ "e.xml" = "git-blob:{BLOB}" }}\n'
        for folder in folders
    )
    (tmp_path / "recipe.toml").write_text(f'corpus = "news"\nformat = "dlef"\n{sources}')
    return uf.convert(output=tmp_path / "store", download="news", recipe=tmp_path / "recipe.toml").configs["news"]


def test_falls_back_in_order_then_uses_the_cache(mirror, tmp_path):
    folders = "gone", "cut", "wrong", "good"
    assert download(tmp_path, *folders).source == "https://corpus.invalid/good"
    assert download(tmp_path, *folders).counts["documents"] == 12
    assert mirror.asked == [f"/{folder}/e.xml" for folder in ("gone", *["cut"] * 4, "wrong", "good")]
    (cached,) = (tmp_path / "cache").rglob("*.xml")
    cached.write_bytes(XML.replace(b"CT-", b"CT+"))
    download(tmp_path, "good")
    assert cached.read_bytes() == XML


def test_a_busy_server_is_asked_again(mirror, tmp_path):
    assert download(tmp_path, "busy", "good").source == "https://corpus.invalid/busy"


def served(mirror, tmp_path, configs):
    """A recipe whose configs each have a list of sources, each a dict of files, which the mirror serves."""
    text = 'corpus = "news"\nformat = "dlef"\n'
    for config, sources in configs.items():
        for number, files in enumerate(sources):
            pins = ", ".join(f'"{n}" = "sha256:{hashlib.sha256(body).hexdigest()}"' for n, body in files.items())
            text += (
                f'[[configs.{config}.sources]]\nurl = "https://corpus.invalid/{config}{number}"\nfiles = {{ {pins} }}\n'
            )
            mirror.files |= {f"/{config}{number}/{name}": body for name, body in files.items()}
    for config, language in zip(configs, ("en", "zh"), strict=False):
        text += f'[configs.{config}]\nlanguage = "{language}"\n'
    (tmp_path / "recipe.toml").write_text(text)
    return {"output": tmp_path / "store", "download": list(configs), "recipe": tmp_path / "recipe.toml"}


def test_a_source_that_cannot_be_read_falls_to_the_next(mirror, tmp_path):
    sources = [{"e.xml": XML[:-30]}, {"e.xml": XML.replace(b'"ED2"', b'"ED1"')}]
    done = uf.convert(**served(mirror, tmp_path, {"a": sources}))
    assert (done.configs["a"].source[-2:], done.configs["a"].counts["documents"], len(done.faulty)) == ("a1", 12, 1)


def test_each_config_is_stored_on_its_own(mirror, tmp_path):
    with pytest.raises(uf.UserError, match=r"(?s)cannot download a:.*malformed XML.*are stored in .*: b\.$"):
        uf.convert(**served(mirror, tmp_path, {"a": [{"e.xml": XML[:-30]}], "b": [{"c.xml": XML}]}))
    assert list(uf.Store(tmp_path / "store").configs) == ["b"]


def test_many_files_come_several_at_a_time_and_resume(mirror, tmp_path):
    files = {f"{n}_by_5%,_#1.xml": XML.replace(b'"ED', b'"ED%d.' % n) for n in range(20)}
    arguments = served(mirror, tmp_path, {"a": [files]})
    last = mirror.files.pop("/a0/19_by_5%,_#1.xml")
    pair, arrivals = threading.Barrier(2, timeout=20), itertools.count()
    mirror.on_request = lambda: next(arrivals) < 2 and pair.wait()  # the first is not answered until the second is in
    with pytest.raises(uf.UserError, match="404"):
        uf.convert(**arguments)
    assert not pair.broken
    mirror.files["/a0/19_by_5%,_#1.xml"] = last
    assert uf.convert(**arguments).configs["a"].counts["documents"] == 240
    assert len(mirror.asked) == 21


def test_every_failure_is_named_and_nothing_is_kept(mirror, tmp_path):
    with pytest.raises(uf.UserError, match=r"(?s)gone.*404.*cut.*cut off.*wrong.*checksum"):
        download(tmp_path, "gone", "cut", "wrong")
    assert not (tmp_path / "store").exists()
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("name", "words"),
    [("factbank", "LDC2009T23.*uf-convert"), ("dlef_v2", "authors.*uf-convert"), ("dlef_v2_zh", "--corpus dlef_v2")],
)
def test_corpora_without_a_source_say_what_to_do(name, words, mirror, tmp_path):
    with pytest.raises(uf.UserError, match=words):
        uf.convert(output=tmp_path / "store", download=["uw", name])
    assert mirror.asked == []


def test_load_dataset_downloads_on_first_use(mirror, real_data, real_store, tmp_path, monkeypatch):
    folders = {"meantime": "meantime", "rp": "glue_data/RP/rp", "meantime_nl": "meantime_nl"}
    folders |= {"umr_zh": "umr/chinese/umr_data", "e3c_it": "e3c/data_annotation/Italian/layer1"}
    for config, folder in folders.items():
        (source,) = known_configs()[config].configs[config].sources
        base = "/" + source.url.split("/", 3)[3]
        mirror.files |= {f"{base}/{name}": (real_data / folder / name).read_bytes() for name in source.files}
    monkeypatch.setenv("UF_DATA", str(tmp_path / "store"))
    assert uf.load_dataset("unified_factuality", "meantime", split="test").num_rows == 12
    assert uf.load_dataset("unified_factuality", name="rp")["validation"].num_rows == 308
    assert uf.load_dataset("unified_factuality", "rp", split="test[:5]").num_rows == 5
    assert len(mirror.asked) == 4
    assert len(uf.convert(download=["meantime_nl", "umr", "e3c_it"]).configs) == 3
    assert all(stored.digest == uf.Store(real_store).info(name).digest for name, stored in uf.Store().configs.items())
