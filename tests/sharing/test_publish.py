"""What may be published, and the proof that FactBank cannot be."""

import hashlib
import io
import json
import shutil

import pyarrow.parquet
import pytest
import yaml

from unified_factuality import Store, UserError, convert, export, publish, validate
from unified_factuality.paths import shipped
from unified_factuality.schema.recipes import known_configs
from unified_factuality.text.fingerprints import fingerprint

RESTRICTED = {config for config, recipe in known_configs().items() if recipe.licence.terms == "restricted"}
FILLER = [f"Ferry number {n} sailed from the northern quay before dawn on day {n}." for n in range(12)]


def own(store, name, sentences):
    table = store.parent / f"{name}.jsonl"
    rows = ({"text": text, "start": 0, "end": len(text.split()[0]), "score": 3} for text in sentences)
    table.write_text("\n".join(map(json.dumps, rows)))
    convert(table, store, name=name)


def edit_manifest(store, change):
    path = store / "data/manifest.json"
    content = json.loads(path.read_text())
    change(content["configs"])
    path.write_text(json.dumps(content))


def factbank_sentences(store):
    return [sentence.text for document in Store(store).documents("factbank") for sentence in document.sentences]


def test_no_factbank_text_or_file_reaches_an_upload(hub, store):
    """Everything that may be named is named, FactBank lies about in the store, and every byte sent is searched."""
    shutil.copytree(shipped("converters/factbank/sample"), store / "data/meantime/factbank")
    secret_files = [path.read_bytes() for path in store.glob("data/factbank*/*.parquet")]
    (store / "data/meantime/train-0123456789abcdef.parquet").write_bytes(secret_files[0])
    export("factbank", store / "data/rp/extra.csv", data=store)
    assert {"factbank", "factbank_2017", "uw", "uw_native", "commitmentbank"} <= RESTRICTED
    done = publish("lab/all", store, public=True, include=Store(store).configs.keys() - RESTRICTED)
    assert done.held_back.keys() == RESTRICTED

    def readable(content):
        rows = pyarrow.parquet.read_table(io.BytesIO(content)).to_pylist() if content[:4] == b"PAR1" else None
        return str(rows or content.decode(errors="replace"))

    sent = [*(body for _, body in hub.received), *hub.repositories["lab/all"].files.values()]
    searched = fingerprint("".join(map(readable, sent)))
    secrets = [fingerprint(text) for text in factbank_sentences(store) if len(text.split()) > 3]
    assert len(secrets) > 5
    assert all(secret in fingerprint("".join(map(readable, secret_files))) for secret in secrets)  # the search works
    assert [secret for secret in secrets if secret in searched] == []
    assert fingerprint(Store(store).documents("meantime")[0].sentences[0].text) in searched
    assert not set(secret_files) & set(sent)
    assert not any(found.sha256 in searched for found in Store(store).info("factbank").inputs)
    assert not any("factbank" in path for path in hub.repositories["lab/all"].files)


@pytest.mark.parametrize("config", sorted(RESTRICTED))
def test_naming_a_restricted_config_is_refused_whatever_the_manifest_says(hub, store, config):
    def open_up(configs):
        configs[config]["recipe"]["licence"]["terms"] = "open"
        configs[config]["sample"] = False

    edit_manifest(store, open_up)
    assert config in publish(None, store, dry_run=True).held_back
    with pytest.raises(UserError, match="restrictive licence"):
        publish("lab/all", store, include=["meantime", config])
    assert hub.received == []


@pytest.mark.parametrize("format", ["csv", "conll", "brat"])
def test_exported_factbank_cannot_go_under_another_name(store, tmp_path, format):
    export("factbank", tmp_path / "out", format, data=store)
    convert(tmp_path / "out", store, name="mine")
    with pytest.raises(UserError, match=r"mine cannot be published.*(factbank|restrictive)"):
        publish(None, store, include="mine", to=tmp_path / "published")
    assert not (tmp_path / "published").exists()


def test_a_csv_is_known_by_its_ids_on_another_machine(store, tmp_path):
    export("factbank", tmp_path / "out.csv", data=store)
    target = convert(tmp_path / "out.csv", tmp_path / "new", name="mine").store
    with pytest.raises(UserError, match=r"made from factbank|restrictive"):
        publish(None, target, include="mine", dry_run=True)


def test_factbank_cannot_go_by_a_recipe_that_calls_it_open(tmp_path):
    recipe = shipped("converters/factbank/recipe.toml").read_text().replace('"restricted"', '"open"')
    recipe = recipe.replace('corpus = "factbank"', 'corpus = "mine"').replace("configs.factbank", "configs.mine")
    (tmp_path / "mine.toml").write_text(recipe)
    target = convert(shipped("converters/factbank/sample"), tmp_path / "new", recipe=tmp_path / "mine.toml").store
    assert publish(None, target, dry_run=True).configs == []
    with pytest.raises(UserError, match="made from factbank"):
        publish(None, target, include="mine", dry_run=True)


def test_an_open_name_on_other_content_does_not_go_by_default(tmp_path):
    (tmp_path / "meantime").mkdir()
    blocks = ("".join(f"{n}\t{word}\t3\n" for n, word in enumerate(text.split())) for text in FILLER)
    (tmp_path / "meantime/train.conll").write_text("\n".join(blocks))
    store = convert(tmp_path / "meantime", tmp_path / "store").store
    edit_manifest(store, lambda configs: configs["meantime_2017"].update(differences=[], digest="fb6121d21cd4571a"))
    assert "not known to be" in publish(None, store, dry_run=True).held_back["meantime_2017"]
    assert publish(None, store, include="meantime_2017", dry_run=True).configs == ["meantime_2017"]


def test_factbank_cannot_go_as_an_open_config(store, tmp_path):
    export("factbank", tmp_path / "out", "conll", data=store)
    convert(tmp_path / "out", store, corpus="meantime_2017", replace=True)
    with pytest.raises(UserError, match="with factbank"):
        publish(None, store, include="meantime_2017", dry_run=True)


@pytest.mark.parametrize("checksum_too", [False, True])
def test_a_swapped_file_is_refused(store, checksum_too):
    secret = next(store.glob("data/factbank/train-*")).read_bytes()
    next(store.glob("data/meantime/train-*")).write_bytes(secret)
    if checksum_too:
        sha256 = hashlib.sha256(secret).hexdigest()
        edit_manifest(store, lambda configs: configs["meantime"]["shards"]["train"].update(sha256=sha256))
    with pytest.raises(UserError, match="Convert meantime again"):
        publish(None, store, include="meantime", dry_run=True)


@pytest.mark.parametrize(
    ("taken", "message"),
    [
        (lambda texts: [f"We read that {' '.join(texts[:3]).upper().replace(' ', ' , ')} and more"], "a passage"),
        (lambda texts: [max(texts, key=len)], "1 sentence"),
    ],
)
def test_a_little_factbank_is_found_among_much_other_text(store, taken, message):
    own(store, "mine", FILLER + taken(factbank_sentences(store)))
    with pytest.raises(UserError, match=f"shares {message}"):
        publish(None, store, include="mine", dry_run=True)


def test_short_sentences_block_a_corpus_only_if_they_are_many_or_much_of_it(store):
    texts = (s.text for name in sorted(RESTRICTED) for d in Store(store).documents(name) for s in d.sentences)
    short = list({fingerprint(text): text for text in texts if len(fingerprint(text)) < 30}.values())
    own(store, "few", [*FILLER, short[0]])
    assert publish(None, store, include="few", dry_run=True).configs == ["few"]
    own(store, "much", short[:1])
    own(store, "many", [line for pair in zip(short[:10], FILLER, strict=False) for line in pair] + ["x " * 2000])
    for name in ("much", "many"):
        with pytest.raises(UserError, match="it shares"):
            publish(None, store, include=name, dry_run=True)


def test_samples_and_own_corpora_go_only_when_named(store, tmp_path):
    own(store, "mine", FILLER)
    held = publish(None, store, dry_run=True).held_back
    assert "invented sample" in held["meantime"]
    assert "--include mine" in held["mine"]
    with pytest.raises(UserError, match="every config is held back"):
        publish(None, store, to=tmp_path / "out")
    publish(None, store, include="meantime", to=tmp_path / "out")
    card = (tmp_path / "out/README.md").read_text()
    assert "invented sample" in card
    assert "mine" not in card.split() + list(Store(tmp_path / "out").configs)


def test_the_real_corpora_go_by_their_licences(real_store, tmp_path):
    done = publish("lab/facts", real_store, to=tmp_path / "out")
    assert done.configs == ["meantime", "meantime_2017", "meantime_nl", "megaveridicality", "uds_ih2"]
    assert "forbids commercial use" in done.held_back["e3c_eu"]
    assert "restrictive" in done.held_back["umr_zh"]
    card = (tmp_path / "out/README.md").read_text()
    assert [config["config_name"] for config in yaml.safe_load(card.split("---\n")[1])["configs"]] == done.configs
    assert "uf-convert --download uw" in card
    assert known_configs()["factbank"].obtain in card
    assert validate(tmp_path / "out").valid


def test_released_uw_is_known_by_its_checksum(real_data, tmp_path):
    target = convert(real_data / "glue_data/UW/test.conll", tmp_path / "new", name="mine").store
    with pytest.raises(UserError, match="made from uw"):
        publish(None, target, include="mine", dry_run=True)


def test_a_folder_loses_only_our_stale_files(store, tmp_path):
    out = tmp_path / "out"
    publish(None, store, include=["meantime", "rp", "dlef_en"], to=out)
    (out / "data/rp/notes.txt").write_text("mine")
    done = publish(None, store, include="meantime", to=out)
    left = {path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file()}
    assert left == {*done.files, "data/rp/notes.txt"}


def test_a_store_is_never_the_target(store):
    before = sorted(store.rglob("*"))
    with pytest.raises(UserError, match="is not as `uf publish` wrote it"):
        publish(None, store, include="meantime", to=store)
    assert sorted(store.rglob("*")) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "say where"),
        (("facts",), "OWNER/NAME"),
        (("a/../b",), "OWNER/NAME"),
        (("a/b", "--include", "nothing"), "no config 'nothing'"),
    ],
)
def test_bad_arguments(hub, store, uf, arguments, message):
    outcome = uf("publish", *arguments, "--data", store)
    assert outcome.exit_code == 1
    assert message in outcome.stderr


def header_of(folder):
    return yaml.safe_load((folder / "README.md").read_text().split("---\n")[1])


def test_the_card_has_a_licence_id_where_all_configs_share_one(real_data, tmp_path):
    store = convert([real_data / "meantime_nl", real_data / "glue_data/MEANTIME"], tmp_path / "store").store
    publish(None, store, to=tmp_path / "out")
    assert (header_of(tmp_path / "out")["license"], header_of(tmp_path / "out")["language"]) == (
        "cc-by-4.0",
        ["en", "nl"],
    )
    convert(real_data / "glue_data/MV2", store)
    publish(None, store, to=tmp_path / "out")
    assert header_of(tmp_path / "out")["license"] == "other"


def test_the_card_states_non_commercial_terms_and_languages_as_the_hub_takes_them(store, tmp_path):
    (tmp_path / "mine.csv").write_text("text,trigger,score\n他們沒有離開。,離開,-3\n")
    convert(tmp_path / "mine.csv", store, name="mine", language="zh-TW")
    publish(None, store, include=["e3c_en", "mine"], to=tmp_path / "out")
    assert "non-commercial use only" in (tmp_path / "out/README.md").read_text()
    assert (header_of(tmp_path / "out")["language"], header_of(tmp_path / "out")["language_bcp47"]) == (
        ["en", "zh"],
        ["zh-TW"],
    )
