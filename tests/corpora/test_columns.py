import pytest
from hypothesis import given
from hypothesis import strategies as st

import speechner
from speechner import SpeechnerError
from speechner.annotation.spans import spans_of
from speechner.corpora.columns import read_columns

CLEAN = "à\tO\nSaint\tB-to-town\nÉtienne\tI-to-town\nBrest\tB-to-town\n\n#\tO\ndemain\tB-date\n\n"
TAGGED = ["à <to-town> Saint Étienne </to-town> <to-town> Brest </to-town>", "# <date> demain </date>"]
SAVED = {
    "clean": CLEAN.encode(),
    "spaces": CLEAN.replace("\t", "   ").encode(),
    "crlf latin-1": CLEAN.replace("\n", "\r\n").encode("latin-1"),
    "utf-16": CLEAN.encode("utf-16"),
    "documents": f"-DOCSTART- -X- O\n\n# id = 1\n{CLEAN}\n-DOCSTART-\n".encode(),
    "no final line": CLEAN.strip().encode(),
    "trailing tabs": CLEAN.replace("\n", "\t\n").encode(),
    "iob1": CLEAN.replace("Saint\tB", "Saint\tI").replace("B-date", "I-date").encode(),
    "bioes": CLEAN.replace("\tI-", "\tE-")
    .replace("Brest\tB", "Brest\tS")
    .replace("B-date", "S-date")
    .encode(),
    "ioe": CLEAN.replace("\tI-", "\tE-").replace("\tB-", "\tI-").encode(),
    "suffixes": CLEAN.replace("B-to-town", "to-town-B").replace("I-to-town", "to-town-I").encode(),
    "more columns": CLEAN.replace("\t", " NNP B-NP ").encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_columns_as_users_save_them(way, tmp_path):
    (tmp_path / "a.txt").write_bytes(SAVED[way])
    assert [line.tagged for line in read_columns(tmp_path / "a.txt")] == TAGGED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a O\nb\n", "line 2: 1 column"),
        ("a B-x\nb x\n", "line 2: the label 'x' lacks"),
        ("a B-x/y\n", "line 1: 'x/y' cannot be a label"),
        ("plain text\n", "neither a manifest nor columns"),
        ("\n", "holds no word"),
    ],
)
def test_a_fault_is_named(text, cause, tmp_path):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(SpeechnerError, match=cause):
        read_columns(tmp_path / "a.txt")


@given(tags=st.lists(st.sampled_from(["O", "B-a", "I-a", "B-b", "I-b"]), min_size=1, max_size=12))
def test_chunks_are_those_of_conlleval(tags, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "chunks.txt"
    path.write_text("".join(f"w {tag}\n" for tag in tags))
    found = [(entity.label, *entity.span) for entity in read_columns(path)[0].entities]
    assert found == [(span.label, span.first, span.stop) for span in spans_of(tags)]


def test_word_classes_survive_a_manifest(tmp_path):
    (tmp_path / "a.tsv").write_text("to <NOTABLE> O\nl'aquila B-city B-to\n")
    speechner.write_manifest(tmp_path / "a.jsonl", read_columns(tmp_path / "a.tsv"), detailed=False)
    (line,) = speechner.read_manifest(tmp_path / "a.jsonl")
    assert [word.word_class for word in line.words] == ["", "B-city", "I-city"]
