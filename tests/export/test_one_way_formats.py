import shutil
import subprocess

import conllu
import pytest
import srt
import webvtt
from results import MAYOR, result

from speechner.corpora.columns import read_columns
from speechner.corpora.ctm import parse_ctm
from speechner.export.files import write_results
from speechner.export.formats import formatted

LONG = " ".join([MAYOR] * 6)
MARKUP = r"a \<i> --> {\\an8} &amp; b"


def written(name, line):
    return "".join(formatted([line], name))


def test_srt_cues_are_short_and_end_with_sentences():
    cues = list(srt.parse(written("srt", result(LONG, offset=3599))))
    assert cues[0].content == "La <b>maire d'Orléans</b>, <b>Lina Morvan</b>, a parlé."
    assert (len(cues), cues[0].start.total_seconds(), cues[0].end.total_seconds()) == (6, 3599.5, 3603.4)
    (cue,) = srt.parse(written("srt", result(MARKUP)))
    assert not any(mark in cue.content for mark in ("<i>", "-->", "{\\"))


def test_vtt_holds_the_tree_as_classes():
    line = result(LONG, step=0.2)
    cues = webvtt.from_string(written("vtt", line)).captions
    assert " ".join(cue.text.replace("\n", " ") for cue in cues) == line.text
    assert max(len(row) for cue in cues for row in cue.text.split("\n")) <= 44
    assert "<c.loc.adm.town><c.name>Orléans</c></c>" in cues[0].raw_text and cues[0].start == "00:00:00.200"
    assert "&lt;i&gt; --&gt;" in written("vtt", result(MARKUP))


def test_conll_has_the_roots_last_and_reads_back(tmp_path):
    write_results([result(), result()], path := tmp_path / "a.conll")
    first, _ = conllu.parse(path.read_text("utf-8"), fields=["form", "leaf", "inner", "root"])
    assert list(first[3].values()) == ["Orléans", "B-name", "B-loc.adm.town", "I-func.ind"]
    assert [line.tagged for line in read_columns(path)] == [MAYOR.replace("parlé.", "parlé .")] * 2


def test_ctm_holds_the_spoken_words():
    text = written("ctm", result(name="my show"))
    assert text.splitlines()[1] == "my_show 1 1.000 0.400 maire"
    assert parse_ctm(text, "")[0].text == "La maire d' Orléans Lina Morvan a parlé"


@pytest.mark.skipif(not shutil.which("sctk"), reason="needs NIST's sctk")
def test_sclite_reads_the_ctm_and_its_times(tmp_path):
    (tmp_path / "a.ctm").write_text(written("ctm", result(name="show")), "utf-8")
    stm = "show 1 a 0 1.45 La maire\nshow 1 a 1.45 9 d' Orléans Lina Morvan a chanté\n"
    (tmp_path / "a.stm").write_text(stm, "utf-8")
    command = ["sctk", "sclite", "-r", "a.stm", "stm", "-h", "a.ctm", "ctm", "-o", "pra", "stdout"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert b"(#C #S #D #I) 2 0 0 0" in report and b"(#C #S #D #I) 5 1 0 0" in report
