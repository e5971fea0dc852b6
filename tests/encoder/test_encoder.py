import json
import random
import shutil

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.neural.tiny import tiny_encoder
from unified_factuality.errors import UserError
from unified_factuality.models.mention.encoder.heads import Head, choose
from unified_factuality.models.mention.encoder.model import Encoder
from unified_factuality.models.mention.encoder.scorer import whole_words
from unified_factuality.models.mention.encoder.training import best_cuts
from unified_factuality.models.mention.encoder.windows import Item, windows_of, words_of
from unified_factuality.models.neural.hardware import seed_all
from unified_factuality.models.protocol import Context
from unified_factuality.models.registry import settings_of
from unified_factuality.schema.labels import label_of
from unified_factuality.schema.records import Document, Mention, Sentence, Span
from unified_factuality.schema.spans import token_spans

NAMES, VERBS, CUES = ["Ann", "Bob", "Cy"], ["go", "win", "pay"], ["did", "did n't", "might"]
SCORES = {"uw": [3, -3, 1], "uds_ih2": [3, -3, -2], "other": [-3, 3, 0]}


def document(config, name, words, scores, exhaustive=True):
    sentence = Sentence("0", " ".join(words), tuple(words), exhaustive=exhaustive)
    spans = token_spans(sentence)
    mentions = tuple(
        Mention(f"{config}/{name}/{at}", 0, (spans[at],), (at,), words[at], score, label)
        for at, score in scores.items()
        for label in [None if config == "uds_ih2" or score is None else label_of(score)]
    )
    return Document(f"{config}/{name}", str(name), config, "en", (sentence,), mentions)


def corpus(config, size, seed=0, exhaustive=True):
    """The word before a verb decides its score."""
    chance, documents = random.Random(seed), []
    for index in range(size):
        cue = chance.randrange(3)
        words = f"{chance.choice(NAMES)} {CUES[cue]} {chance.choice(VERBS)} .".split()
        documents.append(document(config, index, words, {len(words) - 2: SCORES[config][cue]}, exhaustive))
    return documents


def hidden(documents):
    return [replace(d, mentions=tuple(replace(m, score=None, label=None) for m in d.mentions)) for d in documents]


def error(model, documents):
    pairs = zip(model.predict(hidden(documents)), (m for d in documents for m in d.mentions), strict=True)
    return sum(abs(prediction.score - mention.score) for prediction, mention in pairs) / len(documents)


def fitted(source, workdir, train, validation=(), task="mention", **settings):
    seed_all(0)
    model = Encoder(**{"encoder": str(source), "epochs": 12, "lr": 5e-3, "batch_size": 8, "frozen": 0} | settings)
    model.fit(train, validation, Context(task, 0, workdir))
    return model


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("tiny"), [*NAMES, *VERBS, "did didn't might ."], positions=18)


@pytest.fixture(scope="module")
def joint(tiny, tmp_path_factory):
    train = corpus("uw", 60) + corpus("uds_ih2", 80)
    return fitted(tiny, tmp_path_factory.mktemp("work"), train, corpus("uw", 9, 1) + corpus("uds_ih2", 9, 1))


@pytest.fixture(scope="module")
def saved(joint, tmp_path_factory):
    joint.save(folder := tmp_path_factory.mktemp("saved"))
    return folder


def test_each_corpus_is_scored_in_its_own_habit(joint):
    assert error(joint, corpus("uw", 30, 2)) < 0.3
    assert error(joint, corpus("uds_ih2", 30, 2)) < 0.3
    assert joint.details["validation"][joint.details["epoch"] - 1] == max(joint.details["validation"])


def test_a_loaded_model_finds_events_in_raw_text_on_uws_scale(saved):
    texts = ["Ann  didn’t go.", "", "Bob might win.", "..."]
    found = list(Encoder.load(saved).find_events([Sentence("0", text) for text in texts]))
    assert [[span for span, _ in events] for events in found] == [[Span(12, 14)], [], [Span(10, 13)], []]
    assert [label_of(found[at][0][1]) for at in (0, 2)] == ["CT-", "PS+"]


def test_answers_do_not_depend_on_the_labels_or_the_neighbours(joint):
    documents = corpus("uw", 5, 3)
    alone = [prediction.score for each in hidden(documents) for prediction in joint.predict([each])]
    assert [prediction.score for prediction in joint.predict(documents)] == pytest.approx(alone, abs=0.05)


def test_no_epochs_keep_a_saved_model_and_serve_detection(joint, saved, tmp_path):
    documents = corpus("uw", 10, 4)
    assert list(fitted(saved, tmp_path, documents, epochs=0).predict(documents)) == list(joint.predict(documents))
    finder = fitted(saved, tmp_path, documents, task="detection", epochs=0)
    found = finder.predict([replace(each, mentions=()) for each in documents])
    assert [[Span(s.start, s.end) for s in p.spans] for p in found] == [list(d.mentions[0].spans) for d in documents]


def test_tuning_adds_a_head_and_keeps_the_others(saved, tmp_path):
    tuned = fitted(saved, tmp_path, corpus("other", 60, exhaustive=False), frozen=0.5)
    assert [(head.config, head.finds) for head in tuned.heads] == [("uds_ih2", True), ("uw", True), ("other", False)]
    assert error(tuned, corpus("other", 20, 1)) < 0.5


def test_layers_cut_a_pretrained_encoder_but_never_a_saved_model(tiny, saved, tmp_path):
    documents = corpus("uw", 10)
    cut = fitted(tiny, tmp_path, documents, epochs=1, layers=1)
    cut.save(tmp_path / "cut")
    loaded = Encoder.load(tmp_path / "cut")
    assert len(loaded.network.encoder.layers) == 1
    assert list(loaded.predict(documents)) == list(cut.predict(documents))
    assert len(fitted(saved, tmp_path, documents, epochs=1, layers=1).network.encoder.layers) == 2


@pytest.mark.parametrize(("squared_below", "expected"), [(0, 2.0), (6, 1.0)])
def test_the_loss_aims_at_the_median_or_the_mean(tiny, tmp_path, squared_below, expected):
    same = [document("uw", at, ["Ann", "go"], {1: score}) for at, score in enumerate([2, 2, 2, -2] * 2)]
    model = fitted(tiny, tmp_path, same, epochs=40, dropout=0, squared_below=squared_below)
    assert next(model.predict(same)).score == pytest.approx(expected, abs=0.2)


@pytest.mark.parametrize(("depth", "frozen", "trained"), [(4, None, 2), (12, None, 6), (24, None, 6), (24, "0", 18)])
def test_how_many_layers_are_trained(tmp_path, depth, frozen, trained):
    source = tiny_encoder(tmp_path / "deep", NAMES, width=8, layers=depth)
    settings = settings_of("encoder", {"encoder": source, "epochs": 1, "frozen": frozen})
    layers = fitted(source, tmp_path, corpus("uw", 2), **settings).network.encoder.layers
    learning = [next(layer.parameters()).requires_grad for layer in layers]
    assert learning == [False] * (min(depth, 18) - trained) + [True] * trained


def test_only_exhaustive_sentences_teach_what_is_no_event(tiny, tmp_path):
    unmarked = [replace(each, mentions=()) for each in corpus("uw", 200, 1, exhaustive=False)]
    model = fitted(tiny, tmp_path, corpus("uw", 30) + unmarked, corpus("uw", 9, 2) + unmarked, "detection")
    assert max(model.details["validation"]) == 1


def test_an_unseen_corpus_gets_the_nearest_head_and_uds_ih2s_last():
    uds, rp = Head("uds_ih2", "uds_ih2", 9000, False, True), Head("rp", "rp", 900, True, False)
    uw, old = Head("uw", "uw", 90, True, True), Head("meantime_2017", "meantime", 9, True, False)
    assert choose([uds, rp, uw, old], "meantime", "meantime") == 3
    assert choose([uds, rp, uw, old], "meantime", "meantime", finding=True) == 2
    assert choose([uds, rp, uw, old], "mine", "mine") == 2
    assert choose([uds, old, rp], "mine", "mine") == 2
    assert choose([uds], "mine", "mine") == 0


@pytest.mark.parametrize(
    ("train", "message"), [(corpus("uds_ih2", 4), "UW's scale"), (corpus("uw", 4, 0, False), "not learnt to find")]
)
def test_raw_text_is_refused_by_a_model_that_cannot_score_it(tiny, tmp_path, train, message):
    with pytest.raises(UserError, match=message):
        list(fitted(tiny, tmp_path, train, epochs=1).find_events([Sentence("0", "Ann did go.")]))


@pytest.mark.parametrize(
    ("train", "settings", "message"),
    [
        ([], {}, "no scored mentions"),
        (corpus("uw", 2), {"epochs": 0}, "with 0 epochs"),
        (corpus("uw", 2), {"batch_size": 0}, "batch_size"),
        (corpus("uw", 2), {"frozen": 6}, "frozen"),
        (corpus("uw", 2), {"layers": 0}, "layers"),
        (corpus("uw", 2), {"squared_below": -1}, "squared_below"),
        (corpus("uw", 2, 0, False), {"task": "detection"}, "not learnt to find"),
    ],
)
def test_impossible_fits_are_refused(tiny, tmp_path, train, settings, message):
    with pytest.raises(UserError, match=message):
        fitted(tiny, tmp_path, train, **settings)


@pytest.mark.parametrize("content", ["", "[]", '{"task": "mention"}', json.dumps({"task": "mention", "heads": []})])
def test_a_damaged_saved_model_is_a_clear_error(saved, tmp_path, content):
    (shutil.copytree(saved, tmp_path / "copy") / "encoder.json").write_text(content)
    with pytest.raises(UserError, match="copy"):
        Encoder.load(tmp_path / "copy")


@given(st.lists(st.sampled_from([*NAMES, *VERBS, "mightwin", "."]), min_size=1, max_size=90))
def test_a_long_sentence_loses_no_mention_and_reads_each_at_its_word(joint, words):
    encoder, long = joint.network.encoder, document("uw", 0, words, dict.fromkeys(range(len(words))))
    assert [prediction.id for prediction in joint.predict([long])] == [mention.id for mention in long.mentions]
    windows = windows_of(encoder, [Item(long.sentences[0], 0, True, long.mentions)])
    read = [window.ids[window.reads[first]] for window in windows for _, first, _ in window.mentions]
    assert read == [tokens.ids[0] for tokens in encoder.tokenise(words)]
    assert sum(len(window.words) for window in windows) == len(words) - words.count(".")
    assert sum(len(window.ids) for window in windows) <= 3 * len(encoder.tokenise([" ".join(words)])[0].ids) + 18


@given(st.text(min_size=1).filter(str.strip))
def test_any_text_gets_a_score_and_spans_inside_it(joint, text):
    mention = Mention("uw/0/0", 0, (Span(0, len(text)),), (), text)
    (prediction,) = joint.predict([Document("uw/0", "0", "uw", "en", (Sentence("0", text),), (mention,))])
    assert -3 <= prediction.score <= 3
    assert "".join(text[span.start : span.end] for span in words_of(text).spans) == "".join(text.split())


@pytest.mark.parametrize(
    ("raw", "tokenised"),
    [
        ("“He didn’t,” Ann's aide said (twice).", "`` He did n't , '' Ann 's aide said -LRB- twice -RRB- ."),
        ("A well-known rise of 3.5% to $40", "A well - known rise of 3.5 % to $ 40"),
        ("他没有去，北京。", "他 没有 去 ， 北京 。"),
    ],
)
def test_raw_and_tokenised_text_reach_the_encoder_alike(raw, tokenised):
    assert words_of(raw).text == words_of(tokenised).text


def test_found_pieces_become_whole_words():
    pieces = [(Span(0, 2), 1.0), (Span(3, 10), 2.0)]
    assert whole_words(Sentence("0", "re-elected", ("re-elected",)), pieces) == [(Span(0, 10), 1.0)]
    characters = [(Span(1, 2), 3.0), (Span(2, 3), 2.0), (Span(4, 5), 1.0)]
    assert whole_words(Sentence("0", "他离开了去"), characters) == [(Span(1, 3), 3.0), (Span(4, 5), 1.0)]


def test_the_commands_train_save_tune_and_annotate(uf, sample_store, tiny, tmp_path):
    def run(*arguments):
        outcome = uf("bench", "run", "encoder", *arguments, "--data", sample_store, "--results", tmp_path, "--json")
        assert outcome.exit_code == 0, outcome.stderr
        return json.loads(outcome.stdout)["metrics"]

    first = run("uw", "--encoder", tiny, "--epochs", 2, "--save", tmp_path / "model")
    assert run("uw", "--encoder", tmp_path / "model", "--epochs", 0)["mae"] == first["mae"]
    assert 0 <= run("uw", "--encoder", tmp_path / "model", "--task", "detection")["f1"] <= 1
    annotated = uf("annotate", "--model", tmp_path / "model", "--format", "jsonl", stdin="Ann did go.")
    assert json.loads(annotated.stdout)["sentences"][0]["text"] == "Ann did go."


@pytest.mark.parametrize(
    ("text", "pieces", "words"),
    [
        ("宣布取消", [(0, 2, 3.0), (2, 4, 3.0)], ["宣布", "取消"]),
        ("想去", [(0, 1, 3.0), (1, 2, 0.5)], ["想", "去"]),
        ("离开了", [(0, 1, 3.0), (1, 2, 2.9)], ["离开"]),
    ],
)
def test_neighbouring_chinese_events_stay_apart(text, pieces, words):
    found = whole_words(Sentence("0", text), [(Span(start, end), score) for start, end, score in pieces])
    assert [text[span.start : span.end] for span, _ in found] == words


def test_given_events_get_the_scores_of_found_ones(saved):
    model, sentences = Encoder.load(saved), [Sentence("0", "Ann didn't go."), Sentence("1", "Bob might win.")]
    (first,), (second,) = model.find_events(sentences)
    scores = list(model.score_events([*sentences, sentences[0]], [[first[0]], [second[0], second[0]], []]))
    assert scores == [pytest.approx([first[1]], abs=0.05), pytest.approx([second[1]] * 2, abs=0.05), []]


def test_classes_are_cut_where_validation_data_has_them():
    def pairs(label, *scores):
        return [(Mention("", 0, (), (), "", label=label), score) for score in scores]

    cuts = best_cuts(pairs("Uu", 0.0, 0.1) + pairs("PS+", 0.4, 0.45, 0.6) + pairs("CT+", 3.0) + pairs("CT-", -3.0))
    assert cuts == (-2.5, -0.5, 0.25, 2.5)
    assert best_cuts(pairs(None, 1.0)) is None
    head = Head("meantime", "meantime", 9, True, True, cuts)
    assert [head.label("meantime", score) for score in (-3, -1, 0.2, 0.3, 3)] == ["CT-", "PS-", "Uu", "PS+", "CT+"]
    assert head.label("meantime_nl", 0.3) is None


def test_only_a_config_with_classes_and_validation_data_gets_cuts(joint, tiny, tmp_path):
    assert [head.cuts is not None for head in joint.heads] == [False, True]
    assert [p.label for p in joint.predict(hidden(corpus("uw", 9, 5)))] == [
        d.mentions[0].label for d in corpus("uw", 9, 5)
    ]
    assert fitted(tiny, tmp_path, corpus("uw", 4), epochs=1).heads[0].cuts is None


COMMIT = "a" * 40


@pytest.fixture
def hub(tiny, tmp_path, monkeypatch):
    """The Hub's cache, holding the tiny encoder as `someone/tiny`."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    repository = tmp_path / "hub" / "models--someone--tiny"
    shutil.copytree(tiny, repository / "snapshots" / COMMIT)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(COMMIT)
    return repository


def adapted(workdir, source="someone/tiny", config="uw", **settings):
    model = fitted(source, workdir, corpus(config, 60), **{"rank": 4, "lr": 2e-2} | settings)
    (folder := workdir / f"adapted-{config}").mkdir()
    model.save(folder)
    return model, folder


def test_an_adapter_is_saved_alone_and_pinned_to_its_encoders_commit(hub, tmp_path):
    model, folder = adapted(tmp_path)
    documents = hidden(corpus("uw", 10, 1))
    assert error(model, corpus("uw", 30, 2)) < 0.5
    assert not (folder / "encoder").exists()
    config = json.loads((folder / "adapter" / "adapter_config.json").read_text())
    assert (config["base_model_name_or_path"], config["revision"]) == ("someone/tiny", COMMIT)

    (hub / "refs" / "main").write_text("b" * 40)
    state = torch.random.get_rng_state()
    loaded = Encoder.load(folder)
    assert list(loaded.predict(documents)) == list(model.predict(documents))
    assert torch.equal(state, torch.random.get_rng_state())
    merged = loaded.score_events([d.sentences[0] for d in documents], [d.mentions[0].spans for d in documents])
    assert [score for (score,) in merged] == pytest.approx([p.score for p in model.predict(documents)], abs=0.2)


def test_a_saved_adapter_learns_on_unless_other_layers_are_asked_for(hub, tmp_path):
    _, folder = adapted(tmp_path)
    tuned, again = adapted(tmp_path, folder, "other", rank=0, frozen=None)
    assert error(Encoder.load(again), corpus("other", 20, 1)) < 0.5
    assert tuned.network.base == Encoder.load(folder).network.base
    _, whole = adapted(tmp_path, folder, "uds_ih2", rank=0, frozen=0.5, epochs=1)
    assert (whole / "encoder").is_dir()


def test_an_adapter_on_a_folder_is_saved_whole(tiny, tmp_path):
    model, folder = adapted(tmp_path, shutil.copytree(tiny, tmp_path / "mine"), epochs=2)
    shutil.rmtree(tmp_path / "mine")
    documents = hidden(corpus("uw", 10, 1))
    assert list(Encoder.load(folder).predict(documents)) == list(model.predict(documents))


@pytest.mark.parametrize("is_packaged", [False, True])
def test_an_adapter_without_its_encoder_names_the_rules(hub, tmp_path, monkeypatch, is_packaged):
    _, folder = adapted(tmp_path, epochs=1)
    if is_packaged:
        monkeypatch.setattr("unified_factuality.models.packaged.FOLDER", tmp_path)
    shutil.rmtree(hub)
    with pytest.raises(UserError, match="--model rule-based"):
        list(Encoder.load(folder).find_events([Sentence("0", "Ann did go.")]))


def test_a_damaged_adapter_is_a_clear_error(hub, tmp_path):
    _, folder = adapted(tmp_path, epochs=1)
    (folder / "adapter" / "adapter_model.safetensors").write_bytes((folder / "heads.safetensors").read_bytes())
    with pytest.raises(UserError, match="do not fit"):
        list(Encoder.load(folder).predict(corpus("uw", 1)))


@pytest.mark.parametrize(("size", "epochs"), [(10, 3), (30, 2), (60, 1)])
def test_a_saved_adapter_learns_on_for_fewer_epochs_on_a_larger_corpus(hub, tmp_path, monkeypatch, size, epochs):
    monkeypatch.setattr("unified_factuality.models.mention.encoder.training._ENOUGH_SENTENCES", 60)
    _, folder = adapted(tmp_path, epochs=1)
    assert fitted(folder, tmp_path, corpus("uw", size), epochs=None, frozen=None).details["epoch"] == epochs
