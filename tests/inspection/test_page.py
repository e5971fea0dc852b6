"""The page in a real browser."""

import shutil

import pytest

from unified_factuality import Store, view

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


@pytest.fixture
def show(browser):
    """Opens a page. Any error, breach of its policy or request for another file fails the test."""
    tab, trouble = browser.new_page(offline=True), []
    tab.on("pageerror", lambda error: trouble.append(error))
    tab.on("console", lambda message: trouble.append(message.text))
    tab.on("request", lambda request: request.url.endswith(".html") or trouble.append(request.url))

    def open_page(page):
        tab.goto(page.path.as_uri())
        return tab

    yield open_page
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
    assert tab.text_content("#count") == "1 of 3 documents"


def test_5000_documents_are_searched_and_filtered_but_built_only_as_needed(corpus, show, tmp_path):
    rows = [
        (f"Tree {n} fell in the wood.", "fell", (-3, 0, 1, 3)[n % 4], "test" if n < 8 else "train") for n in range(5000)
    ]
    tab = show(view("a", tmp_path, data=corpus("a", rows)))
    assert tab.text_content("#count") == "5,000 of 5,000 documents"
    built = tab.locator("article").count()
    assert 0 < built <= 80
    tab.keyboard.press("End")
    tab.wait_for_selector(f"article:nth-child({built + 1})", state="attached")
    tab.select_option("#class", "CT-")
    assert tab.text_content("#count") == "1,250 of 5,000 documents"
    tab.select_option("#split", "test")
    assert tab.locator("article .value").all_text_contents() == ["−3", "−3"]
    tab.select_option("#split", "")
    tab.fill("#search", "tree 4996  fell in")
    assert tab.locator("article p").all_text_contents() == ["Tree 4996 fell−3 in the wood."]
    tab.fill("#search", "tree 4997")
    assert tab.text_content("main") == "No document matches."


def test_one_huge_document_comes_in_pieces(corpus, show, tmp_path):
    tab = show(
        view("a", tmp_path, data=corpus("a", [(f"Tree {n} fell.", "fell", 3, "test", "d") for n in range(2000)]))
    )
    assert tab.locator("article p").count() == 100
    tab.click("article button")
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
    assert tab.locator(".verdict").all_text_contents() == ["predicted Uu"]
