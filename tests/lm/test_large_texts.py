import gzip
import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from speechner.annotation.tokens import from_text
from speechner.errors import SpeechnerError
from speechner.experiments.recipes import run_recipe
from speechner.languages.spoken import spoken_form, spoken_tokens
from speechner.lm.sentences import read_sentences
from speechner.storage.text import read_text, text_blocks

LINES = [
    f"Le {day} mai, M. Noël arrive à <loc> Brest </loc>." if day % 3 else f"Il a {day} €…"
    for day in range(60)
]
PIECES = [
    *("M.", "XIV", "Louis", "l’", "qu'", "été", "1er", "2 000", "12,5", "€", "%", "km/h", "14h30", "-", ","),
    *(".", "½", "²", "a@b.fr", "St", "No.", "œ", "\xad", "e\u0301", " ", " ", "\xa0"),
]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr("speechner.storage.text._BLOCK_BYTES", 102)


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)
    return path


@settings(max_examples=200)
@example("M. « Dupont », M. Durand et art. 5, puis M.\xad ?", "fr")
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=2)).map("".join), st.sampled_from(["fr", "en", "de"])
)
def test_the_quick_spoken_form_is_that_of_a_transcript(text, language):
    assert spoken_tokens(text, language) == spoken_form(from_text(text), language).tokens


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", ["a.txt", "a.txt.gz"])
def test_blocks_add_up_to_the_text(tmp_path, small_blocks, encoding, line_end, name):
    data = line_end.join(LINES).encode(encoding)
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    blocks = list(text_blocks(tmp_path / name))
    assert len(blocks) > 10 and "".join(text for _, text in blocks) == read_text(tmp_path / name)
    assert all(text.startswith(LINES[number - 1]) for number, text in blocks)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", lambda: b"a " * 2**24, "line 1: longer than the limit"),
        ("a.txt", lambda: b"%PDF-1.4\n", "a PDF document"),
        ("a.txt", lambda: "oui\n".encode("utf-16")[:-1], "cut short"),
        ("a.gz", lambda: gzip.compress(b"oui\n")[:-4], "not a whole gzip file"),
        ("a.gz", lambda: gzip.compress((b"a" * 2**16 + b"\n") * 520), "unpacks to more than 32 MiB"),
    ],
)
def test_what_is_not_lines_of_text_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content())
    with pytest.raises(SpeechnerError, match=message):
        list(text_blocks(tmp_path / name))


def test_a_file_over_a_gibibyte_is_read_as_it_is_needed(tmp_path):
    with sparse(tmp_path / "news.txt", 2**31).open("r+b") as file:
        file.write((b"Oui" + b" " * 2**12 + b"\n") * 2**10)
    assert next(read_sentences(tmp_path / "news.txt")) == ["oui"]


def test_processes_give_the_same_sentences_and_name_a_faulty_line(tmp_path, small_blocks, monkeypatch):
    text, manifest = tmp_path / "a.txt", tmp_path / "a.jsonl"
    text.write_text("\n".join(LINES), "utf-8")
    manifest.write_text("\n".join(json.dumps({"tagged": line}) for line in LINES))
    expected = list(read_sentences(manifest))
    monkeypatch.setattr("speechner.lm.sentences._WHOLE_MANIFEST_WORDS", 0)
    for path in (text, manifest):
        assert list(read_sentences(path, jobs=2)) == expected
        path.write_text(path.read_text("utf-8") + "\n\n<loc> Brest", "utf-8")
        with pytest.raises(SpeechnerError, match=f"{path.name}, line 62: "):
            list(read_sentences(path, jobs=2))


def test_only_a_large_text_is_pruned_unless_asked(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("speechner.lm.large_texts.LARGE_WORDS", 50)
    (tmp_path / "small").write_text("elle vit ici")
    (tmp_path / "large").write_text("il mange ce soir\n" * 30 + "il dort")

    def bigrams(*arguments):
        cli("lm", *arguments, "--output=lm.arpa", "--order=2", "--estimator=python")
        model = (tmp_path / "lm.arpa").read_text()
        return {bigram for bigram in ("elle vit", "il mange", "il dort") if bigram in model}

    assert bigrams("small") == {"elle vit"} and not bigrams("small", "--min-count=2")
    assert bigrams("large") == {"il mange"} and "il dort" in bigrams("large", "--min-count=1")
    assert bigrams("small", "large", "--interpolate", "--dev=small") == {"elle vit", "il mange"}


def test_a_text_that_needs_lmplz_says_so_before_it_is_read(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    large, huge = sparse(tmp_path / "large.txt", 2**26), sparse(tmp_path / "huge.txt", 2**40)
    warning = cli("lm", large, "--output", tmp_path / "lm.arpa", status=1).stderr.splitlines()[0]
    assert (
        warning.startswith("warning: without lmplz, about 11 million words") and "build_lmplz.sh" in warning
    )
    assert "this machine has" in cli("lm", huge, "--output", tmp_path / "lm.arpa", status=1).stderr


def test_a_recipe_asks_for_lmplz_before_its_first_stage(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    huge = sparse(tmp_path / "huge.txt", 2**40)
    with pytest.raises(SpeechnerError, match="without lmplz"):
        run_recipe("synthetic", workdir=tmp_path / "exp", settings={"lm_text": [str(huge)]})
