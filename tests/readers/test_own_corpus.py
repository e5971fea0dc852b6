import json

import pytest

import unified_factuality as uf
from unified_factuality.paths import shipped

CLEAN = 'text,trigger,score\n"It rained, I think.",rained,1.5\nShe ran the branch.,ran,-2\n镇上下雨了,下雨,3\n'
SAVED_OTHERWISE = {
    "semicolons": "text;trigger;score\nIt rained, I think.;rained;1,5\nShe ran the branch.;ran;−2\n镇上下雨了;下雨;3\n",
    "tabs": "text\ttrigger\tscore\nIt rained, I think.\trained\t1.5\n"
    "She ran the branch.\tran\t-2\n镇上下雨了\t下雨\t＋３．０\n",
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "title and empty rows": "My notes,,\n\n" + CLEAN.replace("\n", "\n,,\n"),
    "headers": CLEAN.replace("text,trigger,score", " Text, TRIGGER ,Score"),
    "offsets": 'text,start,end,score\n"It rained, I think.",3,9,1.5\n'
    "She ran the branch.,4,7,-2\n镇上下雨了,2.0,4.0,3\n",
    "repeated row": CLEAN + "She ran the branch.,ran,-2.0\n",
}


@pytest.fixture
def own(tmp_path, converted):
    def convert(text, file="notes.csv", **options):
        (tmp_path / file).write_bytes(text.encode())
        return converted(tmp_path / file, "mine", name="mine", **options)

    return convert


def test_clean_table(own):
    found = [(m.text, m.spans[0].start, m.score, m.label) for _, d in sorted(own(CLEAN).items()) for m in d.mentions]
    assert found == [("rained", 3, 1.5, "PS+"), ("ran", 4, -2, "PS-"), ("下雨", 2, 3, "CT+")]


@pytest.mark.parametrize("way", SAVED_OTHERWISE)
def test_tables_as_people_save_them(own, way):
    assert own(SAVED_OTHERWISE[way]) == own(CLEAN)


def test_json_lines_renamed_fields_documents_and_splits(own):
    rows = [
        ("a", "Dev", "It fell.", "fell", "ct+"),
        ("b", "train", "No sale.", "sale", "CT-"),
        ("a", "dev", "It may rise.", "rise", "PS+"),
    ]
    text = "\n".join(
        json.dumps(dict(zip(("document", "split", "Sentence", "trigger", "label"), r, strict=True))) for r in rows
    )
    documents = own(text, "notes.jsonl", fields={"text": "sentence"})
    assert [(d.id, [m.score for m in d.mentions]) for d in documents.values()] == [
        ("mine/train/b", [-3]), ("mine/validation/a", [3, 1]),
    ]  # fmt: skip


def test_quotation_marks_in_a_tsv_are_kept(own):
    documents = own('text\ttrigger\tscore\n"Go, he said\tsaid\t3\n"Stay" she cried\tcried\t3\n', "notes.tsv")
    assert sorted(d.sentences[0].text for d in documents.values()) == ['"Go, he said', '"Stay" she cried']


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("text,trigger,score\nWe ran and ran.,ran,3\n", "line 2: the trigger 'ran' occurs 2 times"),
        ("text,trigger,score\nA branch.,ran,3\n", "line 2: the trigger 'ran' is not a word"),
        ("text,trigger,score\nWe ran.,ran,2,5\n", "line 2: the row has 4 cells"),
        ("text,trigger,score\nWe ran.,ran,\n", "line 2: the row has neither a score nor a label"),
        ("text,trigger,score\nWe ran.,ran,3\nWe ran.,ran,2\n", "line 3: line 2 gives the same mention another"),
        ("text,trigger,score,label\nWe ran.,ran,3,CT-\n", "line 2: the score 3 is in the class CT"),
        ("text,trigger,start,end,score\nWe ran.,ran,2,5,3\n", "line 2: the span holds ' ra'"),
        ("text,trigger,score,split\nWe ran.,ran,3,test\nI sat.,sat,3,\n", "line 3: the row has no split"),
        ("document,text,trigger,score,split\nd,We ran.,ran,3,test\nd,I sat.,sat,3,dev\n", "line 3: .* two splits"),
        ('text,trigger,score\n"We ran.,ran,3\nI sat.,sat,3\n', "line 2: the row's quotation marks"),
        ("sentence,word,value\nWe ran.,ran,3\n", "found no header .* 'sentence,word,value'"),
        ("text,trigger,score\n", "found no documents"),
    ],
)
def test_faults_name_their_row(own, text, message):
    with pytest.raises(uf.UserError, match=message):
        own(text)


def test_own_corpus_works_like_ours(tmp_path):
    (tmp_path / "n.csv").write_text("text,trigger,score\n" + "".join(f"Ship {n} sank.,sank,2\n" for n in range(20)))
    store = uf.convert(tmp_path / "n.csv", tmp_path / "store", name="mine").store
    assert uf.load_dataset("unified_factuality", "mine", data=store, split="test").num_rows == 2
    assert uf.run("all-factual", "mine", data=store, results=tmp_path / "r")[0].scores.metrics["mae"] == 1
    assert uf.info("mine", store).listing.terms == "unstated"


@pytest.mark.parametrize("name", ["uw", "FactBank", "../up", "a b", "x\n"])
def test_names_that_are_not_free(tmp_path, name):
    (tmp_path / "n.csv").write_text(CLEAN)
    with pytest.raises(uf.UserError, match="name"):
        uf.convert(tmp_path / "n.csv", tmp_path / "store", name=name)


def test_a_recipe_is_enough_for_a_known_format(tmp_path, converted):
    recipe = tmp_path / "recipe.toml"
    recipe.write_text('corpus = "news"\nformat = "conll"\n[configs.news]\nsplits = "released"\n')
    assert converted(shipped("converters/uw/sample/test.conll"), "news", recipe=recipe)["0"].id == "news/test/0"
    recipe.write_text('corpus = "news"\nformat = "word"\n[configs.news]\n')
    with pytest.raises(uf.UserError, match=r"recipe\.toml: not a valid recipe.*format"):
        converted(tmp_path, "news", recipe=recipe)


def test_a_sentence_too_long_for_a_cell_is_not_exported_as_csv(tmp_path):
    (tmp_path / "n.csv").write_text(f"text,trigger,score\nIt rained {'on and ' * 5000}on.,rained,3\n")
    store = uf.convert(tmp_path / "n.csv", tmp_path / "store", name="mine").store
    with pytest.raises(uf.UserError, match="32,767 characters"):
        uf.export("mine", tmp_path / "out.csv", data=store)
    assert uf.export("mine", tmp_path / "out.jsonl", data=store).mentions == 1
