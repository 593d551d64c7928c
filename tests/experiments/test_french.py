import json
from dataclasses import replace

import pytest
from hypothesis import given
from trees import transcripts

import speechner
from speechner.annotation.inline import from_inline, to_inline
from speechner.annotation.quaero import IDENTIFIERS, LABELS, TYPES
from speechner.annotation.tokens import from_text
from speechner.experiments.french import dataset
from speechner.experiments.french.completion import completed
from speechner.experiments.french.parliament import parliament_counts, read_parliament
from speechner.experiments.french.sources import BILINGUAL_SOURCES
from speechner.experiments.french.standoff import read_standoff, sentence_key, with_labels, write_standoff


def test_the_shipped_training_set_is_large_and_well_labelled():
    own = dataset.own_sentences()
    outside = [
        nodes for path in (dataset.FOLDER / "labels").iterdir() for nodes in read_standoff(path).values()
    ]
    assert len({line.text for line in own}) >= 2000 and len(own) + len(outside) >= 5000
    assert {entity.label for line in own for entity in line.entities} <= TYPES
    assert {label for nodes in outside for label, _, _ in nodes} <= LABELS


def test_the_second_round_adds_english_and_calls():
    own = dataset.own_documents(dataset.BILINGUAL)
    outside = {path.stem: read_standoff(path) for path in (dataset.BILINGUAL / "labels").iterdir()}
    assert outside.keys() == BILINGUAL_SOURCES.keys()
    english = sum(line.transcript.language == "en" for lines in own.values() for line in lines)
    labelled = sum(
        len(outside[name]) for name, source in BILINGUAL_SOURCES.items() if source.language == "en"
    )
    assert english >= 1500 and english + labelled >= 4000
    assert {
        entity.label for lines in own.values() for line in lines for entity in line.entities
    } <= TYPES | IDENTIFIERS
    used = {label for lines in outside.values() for nodes in lines.values() for label, _, _ in nodes}
    assert used <= LABELS | IDENTIFIERS


@pytest.mark.parametrize(
    ("source", "files"),
    [
        ("wikigold", {"data/wikigold.conll.txt": "Ann I-PER\n's O\ncat O\n( O\nsic O\n) O\n. O"}),
        ("gum", {"dep/GUM_news_a.conllu": "# sent_id = 1\n# text = Ann's cat (sic).\n1\tAnn"}),
        (
            "parliament-en",
            {
                "data/transcript-en-train-ann.jsonl": json.dumps({"input": ["Ann's ", "cat ", "(sic)."]}),
                "data/transcript-en-test-ann.jsonl": json.dumps({"input": ["Never read"]}),
            },
        ),
    ],
)
def test_english_sources_are_read_in_their_own_layouts(tmp_path, source, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert [line.text for line in BILINGUAL_SOURCES[source].sentences(tmp_path)] == ["Ann's cat (sic)."]


def test_debates_are_scored_on_outermost_names_without_the_union(tmp_path):
    tagged = (
        "<geopolitical_area> EU </geopolitical_area> <person> Ann </person> "
        "of <location> York </location> <date> today </date>"
    )
    (tmp_path / "dev.jsonl").write_text(json.dumps({"id": "a", "language": "en", "tagged": tagged}))
    found = (
        "<org.adm> EU </org.adm> <pers.ind> Ann </pers.ind> "
        "<func.ind> of <org.ent> <loc> York </loc> </org.ent> </func.ind> today"
    )
    hypotheses = {"a": replace(from_inline(found), language="en")}
    assert parliament_counts(read_parliament(tmp_path / "dev.jsonl"), hypotheses) == [(1, 2, 2)]


@given(transcript=transcripts(vocabulary=("la", "été", "l'", ",")))
def test_stand_off_labels_round_trip_and_hold_no_text(tmp_path_factory, transcript):
    path = tmp_path_factory.getbasetemp() / "labels.txt"
    write_standoff(path, {sentence_key(transcript): transcript})
    sentence = from_text(transcript.text)
    assert with_labels(sentence, read_standoff(path)[sentence_key(sentence)]) == transcript
    assert "été" not in path.read_text("utf-8")


def test_rules_and_gazetteers_complete_coarse_labels():
    coarse = (
        "M. <Person> Morvan </Person> a quitté <Location> Brest </Location> "
        "pour <Location> Thulé </Location> en <Date> 1990 </Date>"
    )
    found = completed(from_inline(coarse), {"brest": "loc.adm.town"})
    assert to_inline(found) == (
        "<pers> M. Morvan </pers> a quitté <loc.adm.town> Brest </loc.adm.town> pour <loc> Thulé </loc> "
        "<time.date> en 1990 </time.date>"
    )
    assert {"func", "amount", "components"} <= found.unannotated
    assert completed(from_inline("du <Date> 3 </Date> au <Date> 8 mai </Date>"), {}) is None


@pytest.fixture
def corpus(tmp_path):
    files = {
        "winer-fr/2016/01/2016_01_01-001.txt": "Il pleut à Brest.",
        "winer-fr/2016/01/2016_01_01-001.ann": "T1\tLocation 11 16\tBrest",
        "winer-fr/2018/03/2018_03_02-001.txt": "Il neige à Lille.",
        "winer-fr/2018/03/2018_03_02-001.ann": "T1\tLocation 11 16\tLille",
        "wikiner-fr/test_bio.txt": "Oui\tO\n",
        "assemblee/sentences.txt": "La séance est close.",
        "massive/fr-FR.jsonl": '{"partition": "train", "utt": "stop"}',
        "popcorn/train.json": '{"1": {"text": "Rien."}}',
        "gazetteers/countries/country.csv": "id,value\nFR,France",
        **{f"gazetteers/insee-cog/{name}.csv": "LIBELLE\nFinistère" for name in ("departements", "regions")},
        "gazetteers/insee-cog/communes.csv": "libelle\nBrest",
        "parliament/fr-text.txt": "Merci.",
        "gum/GUM_news_a.txt": "Thanks.",
        "wikigold/wikigold.conll.txt": "Yes O",
        "fenec/a.txt": "Il vit à Caen.",
        "fenec/a.ann": "T1\tloc.adm.town 9 13\tCaen",
    }
    for name, text in files.items():
        (tmp_path / "corpus" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "corpus" / name).write_text(text, "utf-8")
    return tmp_path / "corpus"


def test_the_recipe_builds_a_tagger(cli, corpus, tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("SPEECHNER_CACHE", str(tmp_path / "cache"))
    documents = dataset.own_documents
    monkeypatch.setattr(
        dataset,
        "own_documents",
        lambda folder: {name: lines[:20] for name, lines in documents(folder).items()},
    )
    workdir = tmp_path / "exp"
    options = [
        f"--set=transformer.encoder={tiny_encoder}",
        "--set=transformer.training.epochs=1",
        "--set=transformer.training.frozen_layers=1",
        "--set=first_round.epochs=1",
        "--set=held_out_share=0.05",
    ]
    run = cli("recipe", "french", "--corpus", corpus, "--workdir", workdir, *options)
    assert "labelled sentences of assemblee are not in this copy" in run.stderr
    partial = [
        line.tagged
        for line in speechner.read_manifest(workdir / "data/train.jsonl")
        if line.transcript.unannotated
    ]
    assert partial == ["Il pleut à <loc.adm.town> Brest </loc.adm.town> ."]
    results = json.loads((workdir / "results.json").read_text())
    assert results["systems"][0]["slots"] > 0 and results["dev_sets"][0]["slots"] == 1
    first, second = (
        speechner.load(workdir / "models" / name) for name in ("first-round", "3pass-transformer")
    )
    assert (first.tagger.languages, second.tagger.languages) == (["fr"], ["en", "fr"])
    assert second.tag("oui").text == "oui"
