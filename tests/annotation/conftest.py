import pytest

from tests.annotation import models
from unified_factuality.models import packaged
from unified_factuality.models.saved import Saved, save_model


def _save(name, folder, task="mention", trained_on=("uw",)):
    save_model(getattr(models, name)(), Saved(f"{models.__name__}:{name}", {}, task, False, trained_on), folder)
    return folder


@pytest.fixture
def saved(tmp_path):
    return lambda name, *record, **fields: _save(name, tmp_path / name, *record, **fields)


@pytest.fixture(autouse=True)
def _stand_ins_for_the_packaged_models(tmp_path, monkeypatch):
    monkeypatch.setattr(packaged, "FOLDER", tmp_path / "packaged")
    for name, model in {"base": "Verbs", "large": "Verbs", "multilingual": "FirstWord"}.items():
        _save(model, tmp_path / "packaged" / name)
