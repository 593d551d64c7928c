"""Each input as `tag` and `convert` read it."""

import datetime
import gzip
import io
import json
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from results import result

from speechner import SpeechnerError, read_labelled
from speechner.annotation.tokens import from_text
from speechner.corpora.formats import read_input
from speechner.corpora.input_file import InputFile
from speechner.corpora.text_inputs import parse_text_input
from speechner.export.files import write_results


@pytest.fixture
def read(tmp_path):
    """Save a file and read it as `convert` does, checking that `tag` reads the same."""

    def run(name, content):
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=1)
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        try:
            lines = read_labelled(path)
        except SpeechnerError as error:
            with pytest.raises(SpeechnerError) as other:
                read_input(InputFile(path, may_be_prose=True))
            assert str(other.value) == str(error)
            raise
        assert read_input(InputFile(path, may_be_prose=True)) == lines
        return lines

    return run


def timed(line):
    return [(word.text, round(word.start, 3), round(word.end, 3)) for word in line.words]


def words(*items, key="word"):
    return [{key: text, "start": start, "end": end} for text, start, end in items]


def offsets(text, start, end):
    return {"text": text, "offsets": {"from": 1000 * start, "to": 1000 * end}}


WORDS = [("près", 1, 2), ("d'", 2, 3), ("Orléans", 3, 4)]
PIECES = [(" près", 1, 2), (" d", 2, 3), ("'Orléans", 3, 4)]
TOKENS = [
    ("[_BEG_]", 1, 1),
    (" près", 1, 2),
    (" d", 2, 3),
    ("'Or", 3, 3.5),
    ("léans", 3.5, 4),
    ("[_TT_9]", 4, 4),
]
SEGMENT = {"start": 1, "end": 4, "text": " près d'Orléans"}
TIMED_WORDS = {
    "whisper": {"segments": [SEGMENT | {"words": words(*PIECES)}]},
    "faster-whisper": [SEGMENT | {"id": 1, "words": words(*PIECES)}],
    "faster-whisper lines": "\n".join(
        json.dumps({"id": 1, "seek": 0, "words": words(*part), "text": ""})
        for part in (PIECES[:1], PIECES[1:])
    ),
    "whisper-timestamped": {
        "segments": [SEGMENT | {"words": words(WORDS[0], ("[*]", 2, 2), *PIECES[1:], key="text")}]
    },
    "api": {"text": "près d'Orléans", "words": words(WORDS[0], ("d", 2, 3), WORDS[2]), "segments": None},
    "whisper.cpp tokens": {
        "transcription": [offsets(" près d'Orléans", 1, 4) | {"tokens": [offsets(*item) for item in TOKENS]}]
    },
    "whisper.cpp -ml 1": {"transcription": [offsets(*item) for item in TOKENS]},
    "transformers": {"text": "", "chunks": [{"text": text, "timestamp": times} for text, *times in PIECES]},
    "bare words": words(*WORDS[:1], ("d", 2, 3), PIECES[2]),
}
TIMED_SEGMENTS = {
    "a.json": {"result": {"language": "fr"}, "transcription": [offsets(" oui non", 2, 4)]},
    "cut tokens.json": {"transcription": [offsets(" oui non", 2, 4) | {"tokens": [offsets(" oui", 2, 4)]}]},
    "diarised.json": {"segments": [{"id": "seg_0", "start": 2, "end": 4, "text": "oui non", "speaker": "A"}]},
    "chunks.json": {"text": " oui non", "chunks": [{"text": " oui non", "timestamp": [2, 4]}]},
    "a.tsv": "start\tend\ttext\n2000\t4000\toui non\n",
    "a.srt": "1\r\n00:00:02,000 --> 00:00:04,000\r\n{\\an8}<i>oui</i>\r\n- non\r\n",
    "a.srt.gz": gzip.compress(b"1\n00:00:02,000 --> 00:00:04,000\noui non"),
    "srt.txt": "1\n00:00:02,000 --> 00:00:04,000\noui non\n",
    "printed.txt": "[00:00:02.000 --> 00:00:04.000]   oui non\n",
    "a.vtt": "WEBVTT\n\nSTYLE\n::cue {}\n\nintro\n00:02.000 --> 00:04.000 align:start\noui&nbsp;non",
    "a.stm": ";; a comment\na 1 anne 2.0 4.0 <o,f0,female> oui [rire] non\n",
}


@pytest.mark.parametrize("program", TIMED_WORDS)
def test_each_whisper_program_gives_the_same_words(read, program):
    (line,) = read("talk.json", TIMED_WORDS[program])
    assert (line.id, line.text, timed(line)) == ("talk", "près d'Orléans", WORDS)
    assert not any(word.guessed for word in line.words)


@pytest.mark.parametrize("name", TIMED_SEGMENTS)
def test_words_that_share_a_segment_are_marked_as_guessed(read, name):
    (line,) = read(name, TIMED_SEGMENTS[name])
    assert timed(line) == [("oui", 2, 3), ("non", 3, 4)]
    assert {(word.guessed, word.within) for word in line.words} == {(True, (2, 4))}


def test_a_word_that_whisperx_could_not_align_gets_all_the_time_that_it_may_take(read):
    listed = [
        *words(("payé", 0.5, 1)),
        {"word": "350"},
        *words(("euros", 1.5, 2), ("2019", float("nan"), None)),
    ]
    listed[2]["speaker"] = "B"
    (line,) = read("paid.json", {"segments": [{"start": 0.5, "end": 3.308, "speaker": "A", "words": listed}]})
    assert timed(line) == [("payé", 0.5, 1), ("350", 1, 1.5), ("euros", 1.5, 2), ("2019", 2, 3.308)]
    assert [word.guessed for word in line.words] == [False, True, False, True]
    assert [word.speaker for word in line.words] == ["A", "A", "B", "A"]


def test_a_last_chunk_with_no_end_lasts_a_window(read):
    (line,) = read("a.json", {"chunks": [{"text": " oui non", "timestamp": [2, None]}]})
    assert {word.within for word in line.words} == {(2, 32)}


def test_a_first_segment_with_no_start_begins_with_the_recording(read):
    (line,) = read("a.json", {"segments": [{"text": " oui non", "start": None, "end": 2}]})
    assert {word.within for word in line.words} == {(0, 2)}


def test_the_plain_answer_of_the_api_is_one_line_with_no_times(read):
    (line,) = read("a.json", {"text": "Oui, à Brest.", "usage": {"seconds": 2}})
    assert (line.id, line.transcript) == ("a", from_text("Oui, à Brest."))


def test_a_manifest_is_not_taken_for_whisper(read):
    record = {"audio_filepath": "b.wav", "text": "oui", "words": words(("oui", 0, 1)), "language": "French"}
    for content in (record, [record], json.dumps(record)):
        (line,) = read("a.json", content)
        assert (line.id, line.language) == ("b", "fr")


TALK = """WEBVTT

NOTE
entretien 4

1
00:00:02.930 --> 00:00:06.250
<v S00>Nous avons reçu Lina
Morvan.

2
00:00:06.400 --> 00:00:09.000
<v.loud Anne Li>R&amp;D ?</v> <v S01>Oui &lt;3
"""


def test_webvtt_keeps_its_voices(read):
    (line,) = read("talk.vtt", TALK)
    assert line.text == "Nous avons reçu Lina Morvan. R&D ? Oui <3"
    assert [word.speaker for word in line.words] == ["S00"] * 6 + ["Anne Li"] * 4 + ["S01"] * 3
    assert {word.within for word in line.words} == {(2.93, 6.25), (6.4, 9)}


def test_rolling_captions_are_read_once_with_their_inline_times(read):
    cues = [
        ("01.000", "03.000", " \nbonjour<00:00:02.000><c> Lina</c>"),
        ("03.000", "03.010", "bonjour Lina\n "),
        ("03.010", "05.000", "bonjour Lina\nMorvan<00:00:04.000><c> non</c>"),
        ("05.000", "05.010", "Morvan non\n "),
    ]
    body = "".join(f"00:00:{start} --> 00:00:{end} position:0%\n{text}\n\n" for start, end, text in cues)
    (line,) = read("a.vtt", f"WEBVTT\nKind: captions\nLanguage: fr\n\n{body}")
    assert timed(line) == [("bonjour", 1, 2), ("Lina", 2, 3), ("Morvan", 3.01, 4), ("non", 4, 5)]
    assert line.language == "fr" and not any(word.guessed for word in line.words)


def srt(*cues):
    return "".join(
        f"{rank}\n00:00:{start:02},000 --> 00:00:{end:02},000\n{text}\n\n"
        for rank, (start, end, text) in enumerate(cues, 1)
    )


def test_a_cue_that_is_really_repeated_or_is_a_number_stays(read):
    (line,) = read("a.srt", srt((1, 2, "Non"), (2, 3, "Non"), (3, 4, "2019"), (4, 5, "[SPEAKER_01]: oui")))
    assert (line.text, line.words[-1].speaker) == ("Non Non 2019 oui", "SPEAKER_01")


def test_a_short_reply_that_the_next_cue_starts_with_stays(read):
    (line,) = read("a.srt", srt((1, 2, "Dupont"), (2, 3, "Dupont est là")))
    assert line.text == "Dupont Dupont est là"


def test_whisperx_highlights_are_read_once(read):
    cues = [(1, 2, "<u>Lina</u> Morvan"), (2, 3, "Lina Morvan"), (3, 4, "Lina <u>Morvan</u>")]
    assert timed(read("a.srt", srt(*cues))[0]) == [("Lina", 1, 2), ("Morvan", 3, 4)]


def test_captions_that_linger_keep_their_words_in_their_own_cue(read):
    (line,) = read("a.srt", srt((0, 9, "a b"), (8, 12, "longtemps après"), (10, 14, "c d")))
    assert [word.start for word in line.words[::2]] == [0, 8, 10]
    assert [word.within for word in line.words[::2]] == [(0, 9), (8, 12), (10, 14)]


@pytest.mark.parametrize("suffix", ["srt", "vtt"])
def test_our_own_subtitles_read_back(tmp_path, suffix):
    original = result("<pers.ind> Lina </pers.ind> écrit \\<b> et R&D")
    write_results([original], path := tmp_path / f"a.{suffix}", suffix)
    assert read_labelled(path)[0].text == original.text


@given(
    st.lists(st.sampled_from(["00:01.000", " --> ", "00:02.500", "\n", "<", ">", "v ", "a", "&", " ", "1"]))
)
def test_any_subtitles_give_ordered_times_or_a_message(parts):
    try:
        (line,) = parse_text_input("WEBVTT\n\n00:01.000 --> 00:03.000\n" + "".join(parts), None)
    except SpeechnerError as error:
        assert "line" in str(error)
    else:
        times = [time for word in line.words for time in (word.start, word.end)]
        assert times == sorted(times)


TRS = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE Trans SYSTEM "trans-14.dtd">
<Trans audio_filename="matin" xml:lang="fr"><Speakers><Speaker id="s1" name="Anne Li"/></Speakers>
<Turn speaker="s1 s2" startTime="0" endTime="1"><Who nb="1"/>oui<Who nb="2"/>non</Turn>
<Turn speaker="s1" startTime="1" endTime="5"><Sync time="1"/>débat à Lyon<Sync time="3"/>demain</Turn></Trans>
"""


def test_a_trs_file_gives_a_line_per_segment(read, tmp_path, caplog):
    (tmp_path / "matin.wav").touch()
    first, second = read("show.trs", TRS.encode("latin-1"))
    assert (first.id, first.text, first.language) == ("show-00001.000", "débat à Lyon", "fr")
    assert (second.audio.name, second.offset, second.duration) == ("matin.wav", 3, 2)
    assert {word.speaker for word in first.words} == {first.speaker} == {"Anne Li"}
    assert "1 overlapping" in caplog.text


def test_a_real_trs_file(shared):
    lines = read_labelled(shared / "data/spontaneous-fr/frint980428.trs")
    assert len(lines) == 8 and lines[-2].text == "grand débat aujourd'hui et demain à Lyon"


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def test_a_workbook_reads_like_its_csv(read, caplog):
    header = ["id", "Fichier", "Début", "Fin", "Texte"]
    data = workbook(
        notes=[["à relire"]],
        lundi=[["Mes clips"], [], header, [7, "a.wav", datetime.time(0, 1, 1, 500000), 63, "oui, été"], []],
        mardi=[header, [8.0, "b.wav", 0, "1,5", 2019]],
    )
    assert read("a.xlsx", data) == read(
        "a.csv", f"{';'.join(header)}\n7;a.wav;61.5;63;oui, été\n8;b.wav;0;1.5;2019"
    )
    assert "not read: notes" in caplog.text
    with pytest.raises(SpeechnerError, match="sheet 'a', row 2: the start must be a time"):
        read("b.xlsx", workbook(a=[["start", "text"], ["soon", "oui"]]))
    with pytest.raises(SpeechnerError, match="not a whole Excel workbook"):
        read("c.xlsx", data[:-40])


@pytest.mark.parametrize(
    ("prefix", "cause"),
    [(b'<!DOCTYPE x [<!ENTITY a "b">]>', "not a whole Excel workbook"), (b" " * 2**25, "unpacks to more")],
    ids=["xml entity", "size"],
)
def test_a_workbook_that_would_expand_is_refused(read, prefix, cause):
    source = zipfile.ZipFile(io.BytesIO(workbook(a=[["text"], ["oui"]])))
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name in source.namelist():
            archive.writestr(name, (prefix if "sheet1" in name else b"") + source.read(name))
    with pytest.raises(SpeechnerError, match=cause):
        read("a.xlsx", data.getvalue())


def test_html_in_a_text_column_stays_text(read):
    table = "id,text\n1,<b>elle habite à Orléans</b>&nbsp;\n2,<I>à</I> <loc> Brest </loc>\n"
    first, second = read("a.csv", table)
    assert (first.text, first.entities) == ("<b>elle habite à Orléans</b>&nbsp;", ())
    assert [entity.label for entity in second.entities] == ["loc"]


def test_a_table_with_no_transcript_says_so(read, caplog):
    read("a.csv", "id,audio,start,end,speaker\nu1,a.wav,0.5,2.4,Marie\n")
    assert "holds no transcript" in caplog.text


def test_unfinished_label_studio_tasks_are_left_out_and_counted(read, caplog):
    states = [[{"was_cancelled": True, "result": []}], [], [{"was_cancelled": False, "result": []}]]
    tasks = [{"id": rank, "data": {"text": "à Brest"}, "annotations": own} for rank, own in enumerate(states)]
    assert [line.id for line in read("a.json", tasks)] == ["2"]
    assert "2 unfinished tasks are left out (1 skipped and 1 unopened)" in caplog.text
    region = {"start": 2, "end": 7, "labels": ["loc"]}
    flat = [{"id": 1, "text": "à Lyon"}, {"id": 2, "text": "à Brest", "annotation_id": 5, "ner": [region]}]
    assert [line.tagged for line in read("min.json", flat)] == ["à <loc> Brest </loc>"]


def test_a_prediction_that_nobody_checked_is_reported(read, caplog):
    task = {"data": {"text": "à Brest"}, "annotations": [], "predictions": [{"result": []}]}
    assert len(read("a.json", [task])) == 1 and "1 tasks have no annotation" in caplog.text


def test_lhotse_audio_may_be_resampled_and_is_found_from_any_folder(read, tmp_path):
    (audio := tmp_path / "download/a.ogg").parent.mkdir()
    audio.touch()
    source = {"type": "file", "channels": [0], "source": "download/a.ogg"}
    recording = {"sources": [source], "transforms": [{"name": "Resample"}]}
    cut = {"id": "c", "recording": recording, "supervisions": [{"id": "s", "duration": 2, "text": "oui"}]}
    assert read("data/manifests/cuts.jsonl", json.dumps(cut))[0].audio.samefile(audio)
    recording["transforms"] = [{"name": "Speed"}]
    with pytest.raises(SpeechnerError, match="Lhotse's Speed"):
        read("cuts.jsonl", json.dumps(cut))


def test_a_negative_duration_costs_a_ctm_no_word(read, caplog):
    (line,) = read("a.ctm", "a 1 0.0 0.5 oui\na 1 0.5 -0.01 euh\na 1 0.6 0.4 non\n")
    assert timed(line) == [("oui", 0, 0.5), ("euh", 0.5, 0.5), ("non", 0.6, 1)]
    assert line.words[1].guessed and "line 2" in caplog.text


def zipped(name, content=""):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.docx", zipped("word/document.xml"), "Word document"),
        ("renamed.txt", zipped("word/document.xml"), "Word document"),
        ("a.ods", zipped("mimetype", "application/vnd.oasis.opendocument.spreadsheet"), "OpenDocument"),
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0", r"\.xls"),
        ("a.pdf", b"%PDF-1.4\nno zero byte", "PDF"),
        ("a.rtf", b"{\\rtf1 Brest}", "RTF"),
        ("a.wav", b"RIFF\0\0\0\0WAVEfmt ", "speechner decode"),
        ("a.amr", b"#!AMR\n\0\0", "speechner decode"),
        ("a.TextGrid", b"ooBinaryFile\x08TextGrid\0", "text file"),
        ("a.ass", b"[Script Info]\nTitle: x", "SubStation"),
        ("a.xml", b'<?xml version="1.0"?>\n<TEI/>', "is XML"),
        ("a.json", b'{\n "results": {"channels": []}\n}', "JSON of an unknown kind, with the fields results"),
        ("a.json", b'{\n "segments": [\n  {"text": "ou', r"not valid JSON .*line 3"),
        ("a.srt", b"Bonjour Lina", "not subtitles"),
        ("a.srt", b"1\n00:00:05,000 --> 00:00:01,000\noui", "line 2: this cue ends before"),
    ],
)
def test_what_is_not_read_is_refused_by_its_name(read, name, content, kind):
    with pytest.raises(SpeechnerError, match=kind):
        read(name, content)


@pytest.mark.parametrize(
    "text",
    ["Bonjour, texte, suite\noui", "[musique]\nà Brest", "12\n13:30 à Brest", "text\nplan B-52", "ID3 ou PK"],
)
def test_prose_stays_prose(text):
    assert [line.text for line in parse_text_input(text, None)] == text.split("\n")


def test_plain_text_is_never_assumed_to_be_labelled(tmp_path):
    (path := tmp_path / "a.txt").write_text("il pleut\nsur Brest")
    with pytest.raises(SpeechnerError, match="neither a manifest nor columns"):
        read_labelled(path)
    assert len(read_labelled(path, "text")) == 2


def test_tag_and_convert_give_the_same_words(cli, tmp_path):
    (path := tmp_path / "talk.vtt").write_text(TALK, "utf-8")
    model = Path(__file__).parents[1] / "systems/saved/tagger"
    converted = json.loads(cli("convert", path).stdout)
    for source, stdin in ((path, None), ("-", TALK)):
        tagged = json.loads(cli("tag", source, "--model", model, "--format", "json", stdin=stdin).stdout)
        assert tagged["words"] == converted["words"] and tagged["words"][0]["speaker"] == "S00"


def test_results_print_briefly():
    line = result(" ".join(["<pers.ind> <name.first> Lina </name.first> </pers.ind> parle"] * 500))
    assert max(len(repr(item)) for item in (line, line.transcript, line.entities[0])) < 160
    assert "1000 words, 500 entities" in repr(line.transcript) and "pers.ind 'Lina'" in repr(line.entities[0])
