"""The page in a real browser."""

import shutil

import pytest

from unified_factuality import Store, convert, view

HOSTILE = [
    "</script><script>window.ran = 1</script> fell",
    '<img src=x onerror="window.ran = 1"> <!-- <script> fell',
    "{{ 7 * 7 }} &amp; \\u003c ' \" \u2028 😀😀 fell",
]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=offline)


@pytest.fixture(params=[1200, 375], ids=["desktop", "phone"])
def show(browser, request):
    """Opens a page. Any error, breach of its policy, request for another file or sideways scroll fails the test."""
    tab, trouble = browser.new_page(offline=True, viewport={"width": request.param, "height": 700}), []
    tab.on("pageerror", lambda error: trouble.append(error))
    tab.on("console", lambda message: trouble.append(message.text))
    tab.on("request", lambda request: ".html" in request.url or trouble.append(request.url))

    def open_page(page):
        tab.goto(page.path.as_uri())
        return tab

    yield open_page
    assert tab.evaluate("document.documentElement.scrollWidth") <= request.param
    tab.close()
    assert trouble == []


def test_hostile_text_stays_text(corpus, jsonl, show, tmp_path):
    store = corpus("a", [(text, "fell", 3, "test", f"<b>{n}</script>") for n, text in enumerate(HOSTILE)])
    file = jsonl("<img src=x>", [{"id": d.mentions[0].id, "score": 3} for d in Store(store).documents("a")])
    tab = show(view("a", tmp_path, predictions=file, data=store))
    assert tab.locator("article p").all_text_contents() == [f"{text}+3 → +3" for text in HOSTILE]
    assert tab.locator("article mark").all_text_contents() == ["fell"] * 3
    assert tab.locator("h2 b").first.text_content() == "a/test/<b>0</script>"
    assert (tab.evaluate("window.ran"), tab.locator("img").count()) == (None, 0)
    tab.fill("#search", "<IMG src")
    assert tab.text_content("#count") == "1 of 3 mentions, in 1 of 3 documents"


def test_5000_documents_are_searched_and_filtered_but_built_only_as_needed(corpus, show, tmp_path):
    rows = [
        (f"Tree {n} fell in the wood.", "fell", (-3, 0, 1, 3)[n % 4], "test" if n < 8 else "train") for n in range(5000)
    ]
    tab = show(view("a", tmp_path, data=corpus("a", rows)))
    assert tab.text_content("#count") == "5,000 of 5,000 mentions, in 5,000 of 5,000 documents"
    built = tab.locator("article").count()
    assert 0 < built <= 80
    tab.keyboard.press("End")
    tab.wait_for_selector(f"article:nth-child({built + 1})", state="attached")
    tab.select_option("#class", "CT-")
    assert tab.text_content("#count").startswith("1,250 of 5,000 mentions")
    assert tab.locator("article").first.bounding_box()["y"] >= 0
    tab.select_option("#split", "test")
    assert tab.locator("article .value").all_text_contents() == ["−3", "−3"]
    tab.select_option("#split", "")
    tab.fill("#search", "tree 4996  fell in")
    assert tab.locator("article p").all_text_contents() == ["Tree 4996 fell−3 in the wood."]
    tab.fill("#search", "tree 4997")
    assert tab.text_content("main") == "Nothing matches."


def test_one_huge_document_comes_in_pieces(corpus, show, tmp_path):
    tab = show(
        view("a", tmp_path, data=corpus("a", [(f"Tree {n} fell.", "fell", 3, "test", "d") for n in range(2000)]))
    )
    assert tab.locator("article p").count() == 100
    tab.click("article .link")
    assert tab.locator("article p").count() == 200
    tab.fill("#search", "tree 1999")
    assert tab.locator("article p").all_text_contents() == ["Tree 1999 fell+3."]


def test_classes_differ_without_colour(corpus, show, tmp_path):
    store = corpus("a", [(f"Tree {n} fell.", "fell", s, "test") for n, s in enumerate((-3, -1, 0, 1, 3))])
    looks = "marks => marks.map((m) => getComputedStyle(m)).map((s) => [s.textDecorationStyle, s.backgroundColor])"
    found = show(view("a", tmp_path, data=store)).locator("article mark").evaluate_all(looks)
    assert [len(set(column)) for column in zip(*found, strict=True)] == [5, 5]


def test_document_predictions_show_the_weights(sample_store, jsonl, show, tmp_path):
    right, wrong = [d for d in Store(sample_store).documents("dlef_zh") if d.mentions and d.label != "Uu"][:2]
    weights = [{"sentence": wrong.mentions[0].sentence, "weight": 0.75, "mention": wrong.mentions[0].id}]
    file = jsonl("p", [{"id": right.id, "label": right.label}, {"id": wrong.id, "label": "Uu", "weights": weights}])
    tab = show(view("dlef_zh", tmp_path, predictions=file, data=sample_store))
    assert tab.locator("h2 b").all_text_contents() == [wrong.id, right.id]
    assert tab.locator("meter").evaluate("meter => meter.value") == 0.75
    assert tab.locator("article .value").first.text_content().endswith("weight 0.75")
    tab.check("#wrong")
    assert tab.locator(".verdict").all_text_contents() == ["predicted Uu (not committed)"]


STORY = [
    ("They do n't train , and may leave .", "train", -3, "train", "d"),
    ("They do n't train , and may leave .", "leave", 1, "train", "d"),
    ("The strain eased.", "eased", 3, "train", "d"),
    ("工厂不会关闭。", "关闭", -3, "train", "d"),
    ("It rained.", "rained", 3, "train", "e"),
]


@pytest.fixture
def story(corpus):
    store = corpus("a", STORY)
    return store, {m.text: m.id for document in Store(store).documents("a") for m in document.mentions}


def wanted(tab):
    return tab.locator("article mark:not(.aside)").all_text_contents()


def test_search_finds_words_and_ids(story, show, tmp_path):
    store, ids = story
    tab = show(view("a", tmp_path, data=store))
    for query, matches in {"TRAIN": ["train"], "don’t": ["do n't"], "不会关": ["不会", "关"], "rain": ["rain"]}.items():
        tab.fill("#search", query)
        assert (tab.locator(".match").all_text_contents(), tab.locator("article p").count()) == (matches, 1)
    tab.fill("#search", ids["leave"])
    assert wanted(tab) == ["leave"]
    tab.fill("#search", "a/train/e")
    assert wanted(tab) == ["rained"]


def test_a_class_shows_its_sentences_with_the_rest_a_click_away(story, show, tmp_path):
    tab = show(view("a", tmp_path, data=story[0]))
    tab.select_option("#class", "CT-")
    assert (wanted(tab), tab.text_content("#count")) == (["train", "关闭"], "2 of 5 mentions, in 1 of 2 documents")
    assert tab.locator(".aside").first.evaluate("node => getComputedStyle(node).opacity") == "1"
    tab.click("h2 .link")
    assert tab.locator("article p").count() == 3


def test_the_address_holds_the_state(story, show, tmp_path):
    tab = show(view("a", tmp_path, data=story[0]))
    tab.select_option("#class", "CT+")
    tab.locator("#search").press_sequentially("rain")
    tab.reload()
    assert (wanted(tab), tab.input_value("#search")) == (["rained"], "rain")
    tab.go_back()
    assert (wanted(tab), tab.input_value("#search"), tab.input_value("#class")) == (["eased", "rained"], "", "CT+")


def test_errors_are_sorted_and_filtered_by_mention(story, jsonl, show, tmp_path):
    store, ids = story
    answers = {"train": -2.6, "leave": 3, "eased": -3, "rained": 0}
    file = jsonl("p", [{"id": ids[word], "score": score} for word, score in answers.items()])
    tab = show(view("a", tmp_path, predictions=file, data=store))
    assert tab.locator(".error").all_text_contents() == ["error 6", "error 3", "error 2"]
    tab.check("#wrong")
    assert wanted(tab) == ["eased", "rained", "leave"]
    tab.select_option("#class", "CT-")  # one is right and in a sentence with an error, and the other is unanswered
    assert wanted(tab) == []


def test_detection_errors_show(sample_store, jsonl, show, tmp_path):
    document = next(d for d in Store(sample_store).documents("uw") if len(d.mentions) == 1)
    file = jsonl("p", [{"id": document.id, "spans": [{"sentence": 0, "start": 0, "end": 1}]}])
    tab = show(view("uw", tmp_path, predictions=file, data=sample_store))
    tab.check("#wrong")
    assert [text.split(" → ")[1] for text in tab.locator(".wrong").all_text_contents()] == ["found", "missed"]


def test_details_open_by_a_tap_and_by_the_keyboard(jsonl, show, tmp_path):
    judgements = [
        {"source": [], "annotator": "ann1", "score": 0, "label": "Uu", "native_label": None},
        {"source": ["police", "he"], "annotator": None, "score": -3, "label": "CT-", "native_label": None},
    ]
    mention = {"id": "a/d/m", "sentence": 0, "spans": [{"start": 10, "end": 17}], "tokens": [], "text": "leaving"}
    mention |= {
        "score": 0,
        "label": "Uu",
        "judgements": judgements,
        "evidence": [{"sentence": 0, "start": 3, "end": 9}],
    }
    row = {"id": "a/d", "native_id": "d", "corpus": "a", "language": "en", "mentions": [mention]}
    file = jsonl("a", [row | {"sentences": [{"id": "0", "text": "He denied leaving."}]}])
    tab = show(view("a", tmp_path, data=convert(file, tmp_path / "store").store))
    tab.click("article mark")
    assert dict(zip(*(tab.locator(tag).all_text_contents() for tag in ("dt", "dd")), strict=True)) == {
        "id": "a/d/m",
        "value": "0",
        "class": "Uu not committed",
        "rated by ann1": "0 Uu",
        "according to he, as told by police": "−3 CT-",
        "evidence": "denied",
    }
    tab.focus("#search")
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    assert tab.locator("dl").count() == 0
