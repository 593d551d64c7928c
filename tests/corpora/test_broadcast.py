"""Shows in ETAPE's formats, read through stage 0 of the recipe."""

import json
import shutil

import pytest
from speech import silence, write_wav

import speechner
from speechner.corpora.broadcast.conventions import spoken_words
from speechner.recognisers.imported_ctm import words_from_ctm

DEV, TEST = "BFMTV_BFMStory_2011-03-17_175900", "LCP_PileEtFace_2011-05-26_192800"
TRAIN = "LCP_PileEtFace_2010-11-04_192800"
NE = """euh il pleut à <loc.adm.town><name> Orléans </name></loc.adm.town> {topic} %%
c' est <time.date.abs> <day> 21 </day>
<month> mai </month> </time.date.abs>
encore oui
hors micro
"""
TRS = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE Trans SYSTEM "trans-14.dtd">
<Trans><Speakers><Speaker id="s1" name="Zoé"/><Speaker id="s2" name="B"/></Speakers>
<Episode><Section type="report" startTime="0" endTime="9">
<Turn speaker="s1" startTime="0" endTime="4">
<Sync time="0"/>euh il pleut <Event desc="rire"/> à Orléans {topic}
<Sync time="2"/>c'est <Overlap type="primary" extent="begin"/>vingt et un<Sync time="3"/>mai</Turn>
<Turn speaker="s1 s2" startTime="4" endTime="5"><Sync time="4"/><Who nb="1"/>encore <Who nb="2"/>oui</Turn>
<Turn speaker="s2" startTime="7" endTime="9"><Sync time="7"/>hors micro</Turn>
</Section></Episode></Trans>
"""
STM = """;; a comment
{name} 1 Zoé 0 2 <o,f0,female> euh il pleut [rire] à Orléans {topic}
{name} 1 Zoé 2 3 <o,f0,female> c'est vingt et un
{name} 1 Zoé 3 4 mai
{name} 1 excluded_region 4 5 ignore_time_segment_in_scoring
{name} 1 B 7 9 hors micro
"""


def write_show(folder, name, topic="", timed="trs", suffixes=("wav", "ne", "uem")):
    folder.mkdir(parents=True, exist_ok=True)
    texts = {"trs": TRS, "stm": STM, "ne": NE, "uem": "{name} 1 0 6\n"}
    for suffix in (timed, *suffixes):
        path = folder / f"{name}.{suffix}"
        if suffix == "wav":
            write_wav(path, silence(9))
        elif suffix:
            path.write_text(
                texts[suffix].format(name=name, topic=topic), "latin-1" if suffix == "trs" else "utf-8"
            )


@pytest.fixture
def corpus(tmp_path):
    for name, topic in (
        (TRAIN, "sur les toits de tuile rouge et les jardins"),
        (DEV, "depuis que les vendanges sont finies dans la vallée"),
        (TEST, "tandis que le conseil se réunit derrière des portes closes"),
    ):
        write_show(tmp_path / "corpus", name, topic)
    return tmp_path / "corpus"


@pytest.fixture
def prepare(cli, corpus, tmp_path):
    def run(*options, status=0):
        arguments = ["--corpus", corpus, "--workdir", tmp_path / "exp", "--stop-stage", 0, *options]
        return cli("recipe", "etape", *arguments, status=status).stderr

    return run


def lines_of(tmp_path, split):
    lines = speechner.read_manifest(tmp_path / f"exp/data/{split}.jsonl")
    return [(line.offset, line.duration, line.speaker, line.tagged) for line in lines]


def test_trees_get_the_times_of_their_segments(prepare, tmp_path):
    log = prepare()
    town, date = lines_of(tmp_path, "test")
    assert town[:3] == (0, 2, "Zoé") and town[3].startswith("euh il pleut à <loc.adm.town> <name> Orléans")
    assert date == (
        2,
        2,
        "Zoé",
        "c' est <time.date.abs> <day> 21 </day> <month> mai </month> </time.date.abs>",
    )
    train = json.loads((tmp_path / "exp/data/statistics.json").read_text())["corpus"][0]
    assert (train["shows"], train["official_shows"], train["paper_hours"]) == (1, 44, 22)
    assert (train["share_matched"], train["segments_left_out"]) == (100, 2)
    assert "| level 2 | 1 | 187 |" in log


def test_files_as_users_save_them_give_the_same_corpus(prepare, corpus, tmp_path):
    prepare()
    clean = lines_of(tmp_path, "train")
    for path in corpus.glob(f"{TRAIN}.*"):
        path.unlink()
    write_show(tmp_path / "saved", TRAIN, "sur les toits de tuile rouge et les jardins", timed="stm")
    for path in (tmp_path / "saved").iterdir():
        target = corpus / "Disque 2" / path.suffix[1:] / path.name.replace("-", "_").upper()
        target.parent.mkdir(parents=True)
        data = path.read_bytes()
        target.write_bytes(
            data if path.suffix == ".wav" else data.decode().replace("\n", "\r\n").encode("latin-1")
        )
    prepare()
    assert lines_of(tmp_path, "train") == clean


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        ("ne", "bon\nà <loc.adm.town> Brest\nici\n", "line 2: <loc.adm.town> is never closed"),
        ("ne", "bon\n" + "<name> a\n" * 40, "line 2: <name> is never closed"),
        ("ne", "<org.adm> <name> a </org.adm> </name>", "line 1: </org.adm> crosses <name>"),
        ("ne", "voici tout autre chose", "only 0 of its 4 words"),
        ("stm", "a 1 x 0 1 oui\na 1 x 3 2 non", "line 2: the end, 2, is before the start"),
        ("uem", "a 1 zéro 4", "line 1: the start must be a time"),
        ("trs", "<Trans>\n<Turn></Trans>", "line 2: the start must be a time"),
        ("trs", "<Trans>\n</Turn>", "line 2: not valid XML"),
        ("trs", '<!DOCTYPE Trans [<!ENTITY a "aaaa">]><Trans>&a;</Trans>', "&a; is not expanded"),
    ],
)
def test_a_malformed_file_gets_its_name_line_and_cause(prepare, corpus, suffix, text, message):
    (corpus / f"{TRAIN}.{suffix}").write_text(text, "utf-8")
    error = prepare(status=1).splitlines()[-1]
    assert f"{TRAIN}.{suffix}" in error and message in error


def test_a_test_show_with_no_audio_stops_the_run_unless_skipped(prepare, corpus):
    write_show(corpus / "test", "other", "pour une fois", suffixes=["ne"])
    assert "the test show other lacks its audio" in prepare(status=1)
    prepare('--set=skip=["other"]')


def test_no_held_out_show_reaches_training_through_another_corpus(prepare, corpus, tmp_path):
    write_show(corpus / "quaero", "19990101_inter", "avec des grêlons gros comme des noix", "", ["ne"])
    write_show(
        corpus / "ESTER-2", "19990101_INTER", "avec des grêlons gros comme des noix", suffixes=["wav", "uem"]
    )
    write_show(
        corpus / "ESTER-2", "20030101_info", "mais pas ailleurs dans la région", suffixes=["wav", "uem"]
    )
    write_show(tmp_path / "repere", DEV.lower(), "autre transcription")
    for path in corpus.glob(f"{TEST}.*"):
        shutil.copy(path, tmp_path / "repere" / f"renamed{path.suffix}")
    log = prepare(f"--set=extra.repere={tmp_path / 'repere'}")
    assert "is a dev or test show" in log and "renamed repeats a dev or test show" in log
    extra = speechner.read_manifest(tmp_path / "exp/data/extra.jsonl")
    assert {(line.audio.stem, line.extra["corpus"], line.extra["has_trees"]) for line in extra} == {
        ("19990101_INTER", "quaero", True),
        ("20030101_info", "ESTER-2", False),
    }


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("le pré(fet) () *d'accord [b-] ^^Kerbrat [-b]", "le pré d' accord Kerbrat"),
        ("{ a / b / @ } {rires} &oh-la %% c½ur", "a oh-la cœur"),
        ("dÃ©jÃ\xa0 [pers.hum Jean_Luc]", "déjà Jean Luc"),
    ],
)
def test_transcription_marks_leave_plain_words(written, said):
    assert [word.text for word in spoken_words(written)] == said.split()


def test_a_ctm_is_cut_into_the_test_lines(prepare, tmp_path):
    prepare()
    words = [(0.1, "il"), (1.7, "pleut"), (1.9, "mai"), (7.5, "hors")]
    (tmp_path / "a.ctm").write_text(
        "".join(f"{TEST.upper()} 1 {start} 0.4 {word}\n" for start, word in words)
    )
    test = speechner.read_manifest(tmp_path / "exp/data/test.jsonl")
    assert [line.text for line in words_from_ctm(tmp_path / "a.ctm", test)] == ["il pleut", "mai"]


def test_without_a_corpus_it_says_where_to_get_one(cli, tmp_path):
    error = cli("recipe", "etape", "--workdir", tmp_path / "exp", "--stage", 3, status=2).stderr
    assert all(name in error for name in ("--corpus", "ELRA", "recipe synthetic"))
