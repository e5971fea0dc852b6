import huggingface_hub
import pytest

from unified_factuality.errors import UserError
from unified_factuality.models.neural.weights import Pinned, download


@pytest.mark.parametrize(("cached", "is_said"), [(None, True), ("model.safetensors", False)])
def test_only_a_first_use_says_that_it_downloads(monkeypatch, capsys, cached, is_said):
    def fail(*arguments, **options):
        raise OSError("no connection")

    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *arguments, **options: cached)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", fail)
    with pytest.raises(UserError, match="no connection"):
        download(Pinned("someone/tiny", "0" * 40))
    assert ("Downloading someone/tiny" in capsys.readouterr().err) == is_said
