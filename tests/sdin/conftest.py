import pytest

from tests.neural.tiny import tiny_encoder
from tests.sdin.documents import WORDS


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return str(tiny_encoder(tmp_path_factory.mktemp("encoder"), [*WORDS, "may not 图书馆可能不关闭了。"], positions=32))
