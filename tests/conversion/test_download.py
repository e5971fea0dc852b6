import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import unified_factuality as uf
from unified_factuality.paths import shipped
from unified_factuality.schema.recipes import known_configs

XML = shipped("converters/dlef/sample/english.xml").read_bytes()
BLOB = hashlib.sha1(b"blob %d\0" % len(XML) + XML).hexdigest()


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        body = self.server.files.get(self.path)
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", len(XML) if "cut" in self.path else len(body or b""))
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.asked = []
        server.files = {"/cut/e.xml": XML[:99], "/wrong/e.xml": XML + b" ", "/good/e.xml": XML}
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
    for config, folder in {"meantime": "meantime", "rp": "glue_data/RP/rp"}.items():
        (source,) = known_configs()[config].configs[config].sources
        base = "/" + source.url.split("/", 3)[3]
        mirror.files |= {f"{base}/{name}": (real_data / folder / name).read_bytes() for name in source.files}
    monkeypatch.setenv("UF_DATA", str(tmp_path / "store"))
    assert uf.load_dataset("unified_factuality", "meantime", split="test").num_rows == 12
    assert uf.load_dataset("unified_factuality", name="rp")["validation"].num_rows == 308
    assert uf.load_dataset("unified_factuality", "rp", split="test[:5]").num_rows == 5
    assert len(mirror.asked) == 4
    assert all(stored.digest == uf.Store(real_store).info(name).digest for name, stored in uf.Store().configs.items())
