import json
import re

import pytest

from benchmarks import packaged_models
from unified_factuality.models import packaged
from unified_factuality.models.mention.encoder import saving
from unified_factuality.models.mention.encoder.heads import for_raw_text
from unified_factuality.models.saved import read_record
from unified_factuality.schema.records import Document, Mention, Sentence, Span
from unified_factuality.store.reading import Store
from unified_factuality.views.overlap import Keys, all_keys


@pytest.mark.parametrize("name", packaged.NAMES)
def test_a_packaged_model_is_the_adapter_that_its_plan_and_card_describe(name):
    folder, plan = packaged.folder_of(name), packaged_models.PLANS[name]
    state, record = saving.read(folder), read_record(folder)
    assert re.fullmatch("[0-9a-f]{40}", state.base.revision)
    assert state.base.revision in (folder / "README.md").read_text(encoding="utf-8")
    assert json.loads((folder / "adapter" / "adapter_config.json").read_text())["revision"] == state.base.revision
    assert (record.settings, set(record.trained_on)) == (plan.settings, set(plan.copies))
    assert state.heads[for_raw_text(state.heads)].config == "uw"
    assert len(saving.head_weights(folder, len(state.heads))[0]) == len(plan.copies)


def test_the_packaged_models_take_under_15_megabytes():
    files = [path for name in packaged.NAMES for path in packaged.folder_of(name).rglob("*") if path.is_file()]
    assert sum(path.name == "adapter_model.safetensors" for path in files) == 3
    assert sum(path.stat().st_size for path in files) < 15_000_000


def test_a_name_is_packaged_and_a_path_is_the_users():
    assert packaged.folder_of("base").parent == packaged.FOLDER
    assert not packaged.folder_of("./base").is_absolute()
    assert [packaged.default_for(language) for language in ("en-GB", "zh")] == ["base", "multilingual"]


def test_no_held_out_text_is_trained_on(sample_store):
    """The plan is given a corpus with folds, all of whose text is test text in some fold."""
    store = Store(sample_store)
    plan = packaged_models.Plan({}, {"uw": 1, "meantime": 1}, {"en": 1})
    documents = packaged_models.training_documents(plan, store)
    assert {document.corpus for document in documents} == {"uw", "contrasts"}
    assert {document.config for document in documents} == {"uw"}
    held_out = all_keys(map(Keys.of, store.splits("uw")["validation"] + store.splits("uw")["test"]))
    assert held_out.isdisjoint(all_keys(map(Keys.of, documents)))


@pytest.mark.parametrize(
    ("corpus", "text", "score", "expected"),
    [
        ("uw", "They will go", 2.4, 1.2),
        ("uw", "She said they go", 2.4, 3.0),
        ("uw", "They managed to go", 3.0, 3.0),
        ("uw", "They may go", 1.0, 1.0),
        ("contrasts", "Zij zullen go", 2.4, 1.2),
        ("contrasts", "Zij konden niet go", -2.8, -3.0),
    ],
)
def test_sharpening_parts_the_future_from_facts(corpus, text, score, expected):
    mention = Mention("m", 0, (Span(len(text) - 2, len(text)),), (), "go", score)
    document = Document("uw/0", "0", corpus, "en", (Sentence("0", text),), (mention,))
    assert packaged_models.sharpened(document).mentions[0].score == expected
