"""What a config knows about itself: its language, its terms, and whether it is a sample."""

import datasets
import pytest

import unified_factuality as uf
from unified_factuality.writers.documents import jsonl_bytes, origin_of

GERMAN = "text,trigger,score\nDie Fähre ist gestern nicht gefahren.,gefahren,-3\nEs regnete.,regnete,3\n"
CHINESE = "text,trigger,score\n渡轮没有停航。,停航,-3\nOK,OK,3\n"


def convert(folder, table, recipe=None, **options):
    (folder / "notes.csv").write_text(table, "utf-8")
    if recipe is None:
        return uf.convert(folder / "notes.csv", folder / "store", name="mine", **options)
    (folder / "recipe.toml").write_text(f'corpus = "mine"\nformat = "table"\n{recipe}')
    return uf.convert(folder / "notes.csv", folder / "store", recipe=folder / "recipe.toml", **options)


@pytest.mark.parametrize(
    ("table", "recipe", "language", "code"),
    [
        (GERMAN, None, "German", "de"),
        (GERMAN, None, None, "de"),
        (CHINESE, None, "zh_tw", "zh-TW"),
        (CHINESE, None, None, "zh"),
        (GERMAN, '[configs.mine]\nlanguage = "German"', None, "de"),
        (CHINESE, '[configs.mine]\nlanguage = "zh-TW"', None, "zh-TW"),
        (CHINESE, "[configs.mine]", None, "zh"),
        (CHINESE, "[configs.mine]", "Cantonese", "yue"),
    ],
)
def test_languages_are_codes(table, recipe, language, code, tmp_path):
    done = convert(tmp_path, table, recipe, language=language)
    assert done.configs["mine"].recipe.configs["mine"].language == code
    assert {document.language for document in uf.Store(done.store).documents("mine")} == {code}


def test_a_recipe_with_no_such_language(tmp_path):
    with pytest.raises(uf.UserError, match=r"recipe\.toml: 'Blorpish' is no language"):
        convert(tmp_path, GERMAN, '[configs.mine]\nlanguage = "Blorpish"')


def round_trip(store, config, folder):
    """Of the last document only: every line must say it."""
    stored = uf.Store(store).info(config)
    origin = origin_of(config, stored.recipe.licence, stored.sample)
    (folder / "out.jsonl").write_bytes(jsonl_bytes(uf.Store(store).documents(config)[-1:], origin))
    return uf.convert(folder / "out.jsonl", folder / "again").configs[config]


def test_json_lines_keep_the_terms(tmp_path):
    done = convert(tmp_path, CHINESE, '[licence]\ntext = "ours"\nterms = "restricted"\n[configs.mine]')
    again = round_trip(done.store, "mine", tmp_path)
    assert (again.recipe.licence.terms, again.recipe.licence.text, again.sample) == ("restricted", "ours", False)


def test_json_lines_keep_the_mark_of_a_sample(sample_store, tmp_path):
    again = round_trip(sample_store, "uw", tmp_path)
    assert (again.sample, again.recipe.licence.terms) == (True, "restricted")


@pytest.mark.parametrize("config", ["dlef_zh", "umr_zh"])
def test_what_datasets_writes_converts_back(config, sample_store, tmp_path):
    for split, rows in datasets.load_dataset(str(sample_store), config).items():
        rows.to_json(tmp_path / f"in/{split}.jsonl")
    done = uf.convert(tmp_path / "in", tmp_path / "store")
    assert done.configs[config].digest == uf.Store(sample_store).info(config).digest
