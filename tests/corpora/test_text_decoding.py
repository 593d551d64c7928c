import gzip
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from speechner import SpeechnerError, read_labelled, read_manifest
from speechner.storage.text import decode_text

PRICES = "".join(
    f'{{"id": "{rank}", "language": "fr", "tagged": "ça coûte <amount> {price} </amount>"}}\n'
    for rank, price in enumerate(["1,50 €", "1,5 €", "1,05 €", "12,50 euros", "0,50 €", "2 € 50", "1,5 M€"])
)


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")))
def test_valid_utf8_is_always_utf8(text):
    assert decode_text(f"- {text}".encode(), "", verbatim=True) == f"- {text}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", [PRICES, "Œuvre", "«\xa0fermé\xa0»", "À CAFÉ’S"])
def test_each_usual_encoding_gives_the_same_text(text, encoding, caplog):
    assert decode_text(text.encode(encoding), "") == text
    assert not caplog.text


@pytest.mark.parametrize("text", ["Hélène à Orléans", "Œuvre", "12 €", "Москва", "東京", "😀"])
def test_utf8_stays_right_beside_a_latin1_line_or_a_cut(text, caplog):
    assert decode_text(text.encode() + b"\nZo\xe9\n", "a.csv") == f"{text}\nZoé\n"
    assert decode_text(f"\ufeff{text} café".encode()[:-1], "b.txt").startswith(f"{text} caf")
    assert "a.csv mixes UTF-8" in caplog.text and "cut inside a character" in caplog.text


def test_joined_files_lose_each_byte_order_mark():
    assert decode_text(b"".join(line.encode("utf-8-sig") for line in ("a\r\n", "b\r\n")), "") == "a\nb\n"


@pytest.mark.parametrize(
    ("data", "cause"), [("été".encode("utf-16")[:-1], "cut short"), ("été".encode("utf-16-le"), "order mark")]
)
def test_faulty_utf16_is_named(data, cause):
    with pytest.raises(SpeechnerError, match=cause):
        decode_text(data, "")


def test_a_gzip_file_takes_memory_for_its_content_only(tmp_path):
    (small := tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(PRICES.encode()))
    (bomb := tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(b" " * 2**20) * 40)
    read_manifest(small)
    tracemalloc.start()
    try:
        assert len(read_manifest(small)) == 7
        with pytest.raises(SpeechnerError, match="unpacks to more than 32 MiB"):
            read_manifest(bomb)
        assert tracemalloc.get_traced_memory()[1] < 2**24
    finally:
        tracemalloc.stop()


def test_a_word_of_a_million_letters_is_refused(tmp_path):
    (tmp_path / "a.txt").write_text("oui\nà " + "a" * 10**6, "utf-8")
    with pytest.raises(SpeechnerError, match="line 2: a word is limited to 10,000 characters"):
        read_labelled(tmp_path / "a.txt", "text")
