import pytest

from tests.neural.tiny import tiny_encoder
from tests.sdin.documents import WORDS
from tests.sdin.stand_ins import Closings, relation
from unified_factuality.models import packaged
from unified_factuality.models.document.nli import model as nli
from unified_factuality.models.saved import Saved, save_model


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return str(tiny_encoder(tmp_path_factory.mktemp("encoder"), [*WORDS, "may not 图书馆可能不关闭了。"], positions=32))


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """The pairs that `nli` asks of its entailment model. Both of its models are stand-ins."""
    pairs_asked = []

    def entails(pairs):
        pairs_asked.extend(pairs)
        return [relation(*pair) for pair in pairs]

    monkeypatch.setattr(nli, "_entailment", lambda name, version: entails)
    monkeypatch.setattr(packaged, "FOLDER", tmp_path / "packaged")
    for name in packaged.NAMES:
        save_model(Closings(), Saved("tests.sdin.stand_ins:Closings", {}, "mention", False, ()), packaged.FOLDER / name)
    return pairs_asked
