import csv
import gzip
import json

import msgspec
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import unified_factuality as uf
from unified_factuality.paths import shipped
from unified_factuality.tablefiles import read_table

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
    "repeated row": CLEAN + "She  ran the\xa0branch.,ran,-2.0\n",
    "spaces after commas": 'text,trigger,score\n"It rained, I think.", "rained", 1.5\n'
    "She ran the branch., ran, -2\n镇上下雨了, 下雨, 3\n",
    "joined by cat": CLEAN.replace("She ran", "\ufefftext,trigger,score\nShe ran"),
    "a JSON array": json.dumps(list(csv.DictReader(CLEAN.splitlines()))),
    "other names": CLEAN.replace("text,trigger,score", "Sentence,Trigger word,score"),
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


@pytest.mark.parametrize(("encoding", "named"), [("utf-16", None), ("gb18030", "gb18030"), ("utf-8-sig", "cp1252")])
def test_a_mark_or_the_user_names_the_encoding(own, tmp_path, converted, encoding, named):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/notes.txt").write_bytes(SAVED_OTHERWISE["tabs"].encode(encoding))
    assert converted(tmp_path / "in", "mine", name="mine", encoding=named) == own(CLEAN)


def test_other_encodings_are_never_guessed(tmp_path, converted):
    (tmp_path / "n.csv").write_bytes("text;trigger;score\nShe didn’t go.;go;-3\n".encode("cp1252"))
    with pytest.raises(uf.UserError, match=r"(?s)line 2: the file is not UTF-8.*--encoding cp1252"):
        converted(tmp_path / "n.csv", "mine", name="mine")
    (tmp_path / "n.gz").write_bytes(gzip.compress(CLEAN.encode(), mtime=0))
    with pytest.raises(uf.UserError, match="not a text file"):
        converted(tmp_path / "n.gz", "mine", name="mine")
    with pytest.raises(uf.UserError, match="ansi-ish"):
        converted(tmp_path / "n.csv", "mine", name="mine", encoding="ansi-ish")
    assert (
        converted(tmp_path / "n.csv", "mine", name="mine", encoding="cp1252")["0"].sentences[0].text == "She didn’t go."
    )


def workbook(path, sheets, merge=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(path)
    return path


def test_a_workbook_with_a_title_merged_cells_and_a_sheet_of_notes(tmp_path, converted, capsys):
    rows = [[], [None, "Batch 1"], [None, "doc", "text", "trigger", "score"], [None, 12, "We ran and sat.", "ran", 3]]
    rows.append([None, 12, None, "sat", -1.5])
    path = workbook(tmp_path / "n.xlsx", {"Guide": [["Rate each event"]], "Empty": [], "Test": rows}, merge="C4:C5")
    (document,) = converted(path, "mine", name="mine").values()
    assert (document.id, [(m.text, m.score) for m in document.mentions]) == (
        "mine/test/12",
        [("ran", 3), ("sat", -1.5)],
    )
    assert "Passed over the sheet 'Guide'" in capsys.readouterr().err


def test_faults_of_a_workbook(tmp_path, converted):
    path = workbook(tmp_path / "n.xlsx", {"A": [["text", "trigger", "score"], ["We ran.", "ran", "#DIV/0!"]]})
    with pytest.raises(uf.UserError, match="in row 2 of the sheet 'A', unknown label '#DIV/0!'"):
        converted(path, "mine", name="mine")
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(uf.UserError, match="cannot read the workbook"):
        converted(path, "mine", name="mine")


CELLS = st.text(st.sampled_from("ab ,;\t\"\n'é下"), max_size=6)


@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=4), st.sampled_from(",;\t"), st.booleans())
def test_what_the_csv_module_writes_comes_back(tmp_path_factory, rows, separator, quote_all):
    path = tmp_path_factory.mktemp("table") / "t.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL)
        writer.writerows([("Text", "", "Note"), *rows])
    table = read_table(path, lambda names: "text" in names, "text")
    assert (table.columns, [tuple(cells) for _, cells in table.cells()]) == (("Text", "", "Note"), rows)


def test_a_long_cell_leaves_the_csv_module_as_it_was(own):
    limit = csv.field_size_limit()
    (document,) = own(f"text,trigger,score,note\nWe ran.,ran,3,{'x' * (limit + 1)}\n").values()
    assert (len(document.mentions[0].attributes[0].value), csv.field_size_limit()) == (limit + 1, limit)


@pytest.mark.parametrize("name", ["document_id", "Doc ID", "docId", "doc", "Document-Name", "article_id"])
def test_spellings_of_the_document_column(own, name):
    table = f"{name},text,trigger,score\na,We ran.,ran,3\nb,We sat.,sat,3\na,We ate.,ate,3\n"
    assert {key: len(document.sentences) for key, document in own(table).items()} == {"a": 2, "b": 1}
    assert len(own(table, fields={"document": ""})) == 3


@pytest.mark.parametrize(
    ("names", "splits"),
    [
        (["notes_train.csv", "notes_test.csv"], ["train", "test"]),
        (["TrainSet1.csv", "my-dev.csv"], ["train", "validation"]),
        (["train/x/a.csv", "test/y/a.csv"], ["train", "test"]),
        (["train/stress_test.csv", "val/a.csv"], ["train", "validation"]),
        (["test/a.csv", "test/b.csv"], ["test", "test"]),
        (["dev/latest.csv", "dev/contest.csv"], [None, None]),
    ],
)
def test_splits_in_names(tmp_path, converted, names, splits):
    for number, name in enumerate(names):
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(f"document,text,trigger,score\n{number},Ship {number} sank.,sank,3\n")
    documents = converted(tmp_path / "in", "mine", name="mine")
    assert [d.id.split("/")[1] if d.fold is None else None for _, d in sorted(documents.items())] == splits


@pytest.mark.parametrize(
    ("row", "held", "likely"),
    [
        ("The bridge opened today.,11,16", "opene", "'opened' if the end is inclusive"),
        ("The bridge opened today.,12,17", "pened", "'opened' if offsets count from 1 and"),
        ("The bridge opened today.,2,3", "e", "'opened' if offsets are token indices"),
        ("😀 The cook resigned.,12,20", "esigned.", "'resigned' if offsets count UTF-16"),
        ("Café é é shut down.,12,16", "t do", "'shut' if offsets count UTF-8 bytes"),
        ('"No.\nNo.\nWe left home.",13,17', "ft h", "'left' if offsets count a line break as two"),
        ("   We left home.,3,7", "We l", "'left' if offsets leave out the spaces"),
    ],
)
def test_offsets_that_cut_words_name_their_cause_and_are_never_skipped(own, row, held, likely):
    with pytest.raises(uf.UserError, match=f"line 2: the span holds '{held}', not whole words.*{likely}"):
        own(f"text,start,end,score\n{row},3\nWe ran.,3,6,3\n", skip_faulty=True)


@pytest.mark.parametrize(
    ("row", "word"),
    [
        ("  We did not leave home.,13,18,", "leave"),
        ('We did not leave home.,11,17,"leave "', "leave"),
        ("We did not set  off.,11,19,set off", "set  off"),
        ("We did not set  off.,,,set off", "set  off"),
        ("They are unemployed.,11,19,employed", "employed"),
        ("We didn't.,,,did", "did"),
    ],
)
def test_white_space_and_parts_of_words(own, row, word):
    assert own(f"text,start,end,trigger,score\n{row},3\n")["0"].mentions[0].text == word


def test_numbers_in_the_label_column(own, tmp_path, converted):
    indices = "text,trigger,label\nWe ran.,ran,0\nWe sat.,sat,2\n"

    def scores(documents):
        return [d.mentions[0].score for _, d in sorted(documents.items())]

    with pytest.raises(uf.UserError, match=r"(?s)scores from -3 to 3 or class indices.*--field score=label"):
        own(indices)
    assert scores(own(indices, fields={"score": "label"})) == [0, 2]
    assert scores(own(indices.replace("2", "-2.5"))) == [0, -2.5]
    assert scores(own(indices.replace("0", "pr+").replace("2", "CTu"))) == [2, 0]
    recipe = 'corpus="mine"\nformat="table"\n[configs.mine]\n[labels]\nnumbers=true\nscores={"0"=3, "2"=-3}\n'
    (tmp_path / "r.toml").write_text(recipe)
    (tmp_path / "n.jsonl").write_text(
        '{"text":"We ran.","trigger":"ran","label":0}\n{"text":"I sat","trigger":"sat","label":2.0}'
    )
    assert scores(converted(tmp_path / "n.jsonl", "mine", recipe=tmp_path / "r.toml")) == [3, -3]


def test_a_sentence_that_loses_a_row_is_not_exhaustive(tmp_path, converted):
    (tmp_path / "r.toml").write_text('corpus="mine"\nformat="table"\nexhaustive=true\n[configs.mine]\n')
    (tmp_path / "n.csv").write_text("text,trigger,score\nWe ran and sat.,ran,3\nWe ran and sat.,sit,3\nWe ate.,ate,3\n")
    documents = converted(tmp_path / "n.csv", "mine", recipe=tmp_path / "r.toml", skip_faulty=True)
    assert {key: document.sentences[0].exhaustive for key, document in documents.items()} == {"0": False, "1": True}


def test_a_saved_frame_of_mentions(own, sample_store):
    frame = uf.mentions(uf.load_dataset("unified_factuality", "uw", data=sample_store))
    mentions = [mention for document in own(frame.to_csv()).values() for mention in document.mentions]
    assert sorted((m.text, m.score) for m in mentions) == sorted(zip(frame["text"], frame["score"], strict=True))


def test_a_table_has_its_own_language(own):
    def languages(*rows, header="text,trigger,score"):
        return [d.language for _, d in sorted(own("\n".join([header, *rows])).items())]

    german = ["Die Firma hat die Fabrik nicht geschlossen.,geschlossen,-3", "Er kam.,kam,3"]
    assert languages(*german) == ["de", "de"]
    assert languages("镇上下雨了,下雨,3") == ["zh"]
    assert languages("Er kam.,kam,3,German", "下雨,下雨,3,zh_tw", header="text,trigger,score,lang") == ["de", "zh-TW"]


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
    documents = own('text\ttrigger\tscore\n"Go.\tGo\t3\nRun."\tRun\t3\n', "notes.tsv")
    assert sorted(d.sentences[0].text for d in documents.values()) == ['"Go.', 'Run."']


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
        ('{"text": {"0": "We ran."}, "trigger": {"0": "ran"}, "score": {"0": 3}}', "the text is a dict"),
        ('{\n "data": []\n}', "one JSON object, not a table"),
        ("text,trigger,score,partition\nWe ran.,ran,3,7\n", "(?s)unknown split '7'.*--field split="),
        ("text,trigger,score,label\nWe ran.,ran,0.93,3\n", "line 2: the score 0.93 is in the class PS., not 3"),
        ("text,trigger,score\nWe ran.,ran,7\n", "line 2: the score 7 is outside"),
        ('[{"text": "We ran.", "trigger": "ran", "score": 3}, {"trigger": "sat"}]', "in item 2, the row has no text"),
        ('{"text": "We ran.", "trigger": "ran", "score": 3, "Score": 1}', "the column 'score' twice"),
        ('{"text": "We ran.", "word": "ran", "score": 3}', "lacks trigger .*; its columns are text, word, score"),
        ("# text = Go\n1\tGo\tgo\tVERB\tVB\t_\t0\troot\t_\t_\n", "this is CoNLL-U, .* no factuality values"),
        ('[{"data": {"text": "Go"}, "annotations": [{"result": [{"from_name": "x"}]}]}]', "a Label Studio export"),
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


@pytest.mark.parametrize("column", ["Set", "subset", "fold"])
def test_splits_in_a_column_of_another_name(own, column):
    table = "text,trigger,score,{}\nIt fell.,fell,3,Train\nIt ran.,ran,3,test\n"
    assert own(table.format(column)) == own(table.format("split"))
    assert all(d.fold is not None for d in own(table.format(column), fields={"split": ""}).values())


def test_a_set_that_is_no_split_is_an_attribute(own):
    (document,) = own("text,trigger,score,set,lemma\nThey train.,train,3,news,train\n").values()
    assert [(a.name, a.value) for a in document.mentions[0].attributes] == [("lemma", "train"), ("set", "news")]


@pytest.mark.parametrize("column", ["doc_key", "doc_idx", "DocNum"])
def test_more_names_for_the_document(own, column):
    assert list(own(f"{column},text,trigger,score\nd,It fell.,fell,3\nd,It ran.,ran,3\n")) == ["d"]


def test_a_count_is_not_averaged_as_a_rating(own):
    table = "text,trigger,score_a,score_b,score_n\nIt fell.,fell,-2,-3,2\n"
    with pytest.raises(uf.UserError, match="a column for each annotator"):
        own(table)
    (document,) = own(table, fields={"score": "score_a,score_b"}).values()
    assert document.mentions[0].score == -2.5


def test_documents_saved_in_other_ways_get_their_own_message(own, tmp_path):
    (tmp_path / "array.json").write_bytes(msgspec.json.encode(list(own(CLEAN).values())))
    with pytest.raises(uf.UserError, match="in one JSON array"):
        uf.convert(tmp_path / "array.json", tmp_path / "store")
    (tmp_path / "rows.parquet").write_bytes(b"PAR1")
    with pytest.raises(uf.UserError, match="Parquet files are not converted"):
        uf.convert(tmp_path / "rows.parquet", tmp_path / "store", name="mine")
