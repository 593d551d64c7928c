"""Every stage of the `etape` recipe under torchrun, on shows made of tones."""

import json
from dataclasses import replace

import numpy as np
import pytest
from speech import write_wav
from tones import OVERRIDES
from torchrun import torchrun

import speechner
from speechner.audio.reading import SAMPLE_RATE, read_samples
from speechner.corpora.an4 import read_an4
from speechner.export.shows import to_ne, to_stm, to_trs

TAGGERS = ["binary-crf", "1pass-crf", "3pass-crf", "3pass-bilstm-crf"]


def write_show(folder, clips, trees=True):
    folder.mkdir(parents=True)
    parts = [read_samples(clip.audio) for clip in clips]
    starts = np.cumsum([0, *map(len, parts)]) / SAMPLE_RATE
    lines = [
        replace(clip, offset=start, duration=end - start)
        for clip, start, end in zip(clips, starts, starts[1:], strict=False)
    ]
    name = folder.name
    write_wav(folder / f"{name}.wav", np.concatenate(parts))
    if trees:
        (folder / f"{name}.ne").write_text(to_ne(lines))
        (folder / f"{name}.trs").write_bytes(to_trs(name, lines))
    else:
        (folder / f"{name}.stm").write_text(to_stm(name, lines))
    return lines


@pytest.fixture(scope="module")
def workdir(tone_corpus, tmp_path_factory):
    root, clips = tmp_path_factory.mktemp("etape"), read_an4(tone_corpus, "train")
    write_show(root / "corpus/train", clips[:-12])
    write_show(root / "corpus/ester", clips[-12:-6], trees=False)
    write_show(root / "corpus/dev", clips[-6:])
    test = write_show(root / "corpus/test", read_an4(tone_corpus, "test"))
    rows = (
        f"test 1 {line.offset + 0.1 + 0.15 * at:.2f} 0.1 {word.text}\n"
        for line in test[1:]
        for at, word in enumerate(line.words)
    )
    (root / "kaldi.ctm").write_text("".join(rows))
    (root / "news.txt").write_text("a b go\none two one\n")
    (root / "corpus/sequoia-ne").mkdir()
    (root / "corpus/sequoia-ne/a.conllu").write_text("1\ta\ta\tSYM\n2\tone\tone\tNUM\n")
    (root / "settings.toml").write_text(
        f'preset = "small"\ntune = false\nlm_text = ["{root}/news.txt"]\nbeam.width = 4\n'
        'training.epochs = 10\nasr.epochs = 24\ndirect.epochs = 18\ntreebanks.rhapsodie = ""\n'
        f'recognisers = {{ whisper = "", kaldi = "{root}/kaldi.ctm" }}\n'
        "bilstm.width = 16\n"
        'bilstm.training = { epochs = 8, batch_words = 16, learning_rate = 0.02, precision = "float32" }\n'
    )
    options = ["--corpus", root / "corpus", "--workdir", root / "exp", "--config", root / "settings.toml"]
    run = torchrun("-m", "speechner", "recipe", "etape", *options, "--stage", 3, "--device=cpu", *OVERRIDES)
    assert run.stdout == (root / "exp/results.md").read_text()
    return root / "exp"


@pytest.fixture(scope="module")
def results(workdir):
    return json.loads((workdir / "results.json").read_text())


def test_every_system_of_the_paper_learns_the_corpus(results):
    rows = {row["name"]: row for row in results["systems"]}
    end_to_end = [
        f"e2e-{chain}-{search}"
        for chain in ("direct", "curriculum")
        for search in ("greedy", "3gram", "4gram")
    ]
    pipelines = [f"pipeline-{tagger}{suffix}" for tagger in TAGGERS for suffix in ("", "@greedy", "@kaldi")]
    assert rows.keys() == {"asr-greedy", "asr-4gram", "asr@kaldi", *end_to_end, *pipelines}
    assert {name: row["ser"] for name, row in rows.items() if row.get("ser", 0) > 25} == {}
    assert [(row["name"], row["ser"]) for row in results["manual_transcripts"]] == [
        (f"{name}@manual", 0) for name in TAGGERS
    ]
    assert 0 < rows["asr@kaldi"]["wer"] < 15 and "Kaldi" in results["note"]


def test_each_claim_gets_a_paired_test(results):
    claims = {row["question"] for row in results["comparisons"] if row["p_value"] and row["verdict"]}
    assert claims >= {
        "3 passes beat 1",
        "Neural beats CRF",
        "A better recogniser helps",
        "The LM helps",
        "The curriculum beats direct transfer",
    }


def test_the_recognisers_lm_mixes_every_text(results):
    weights = {row["text"].rpartition("/")[2]: row["weight"] for row in results["lm_weights"]}
    assert weights.keys() == {"train", "ester", "news.txt"} and sum(weights.values()) == pytest.approx(100)


@pytest.mark.parametrize("tagger", TAGGERS)
def test_a_pipelines_folder_gives_what_was_scored(workdir, tagger):
    found = speechner.load(workdir / f"models/pipeline-{tagger}").decode_all(
        speechner.read_manifest(workdir / "data/test.jsonl")
    )
    scored = speechner.read_manifest(workdir / f"decoded/pipeline-{tagger}.jsonl")
    assert [line.tagged for line in found] == [line.tagged for line in scored]


def test_the_official_files_count_every_slot(workdir, results):
    name = "pipeline-3pass-crf@kaldi"
    lost = json.loads((workdir / "official/lost_slots.json").read_text())[name]
    slots = next(row["slots"] for row in results["systems"] if row["name"] == name)
    assert lost and (workdir / f"official/{name}.aref").read_text().count('ftype="s') + lost == slots
    assert (workdir / "official/reference.ne").read_text().count("</") == slots


def test_decode_splits_its_inputs_across_workers(cli, workdir):
    command = [
        "decode",
        workdir / "data/test.jsonl",
        "--model",
        workdir / "models/e2e-direct-greedy",
        "--format=inline",
    ]
    assert torchrun("-m", "speechner", *command).stdout == cli(*command).stdout
