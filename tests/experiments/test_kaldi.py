"""A tiny chain recogniser, trained by the speech recipe on the corpus of tones."""

import json
import shutil
import tarfile
from itertools import pairwise

import numpy as np
import pytest
from speech import noise, silence, write_wav
from tones import OVERRIDES, WORDS_BY_PREFIX, say

import speechner
from speechner.recognisers.kaldi.clips import Clips
from speechner.recognisers.kaldi.programs import KaldiError, run_pipeline, search_path
from speechner.recognisers.kaldi.workspace import Workspace
from speechner.storage.archives import fetch_archive, fetched_corpus_of

OTHER_SYSTEMS = [
    "training.epochs=1",
    "lms=['3gram']",
    "beam.width=2",
    "pretrained.encoder.name=",
    "tune=false",
]
TINY = """
[kaldi]
train = true
speeds = [0.98]
gmm = { iterations = 6, leaves = 40, gaussians = 80 }
network = { leaves = 30, layers = 2, width = 48, bottleneck = 16, frequency_mask = 0.05 }
chain = { epochs = 8, batch_size = 2, learning_rate = 0.01 }
smbr = { epochs = 1 }
"""


@pytest.fixture(scope="module")
def kaldi():
    try:
        search_path()
    except KaldiError:
        pytest.skip("needs Kaldi, which `make kaldi` installs")


@pytest.fixture(scope="module")
def workdir(kaldi, cli, tone_corpus, tmp_path_factory):
    # Kaldi would split this name in two, and run the first part as a command.
    root = tmp_path_factory.mktemp("kaldi") / "my runs | é"
    corpus = shutil.copytree(tone_corpus, root / "corpus")
    words = [word for vocabulary in WORDS_BY_PREFIX.values() for word in vocabulary]
    (corpus / "etc/an4.dic").write_text("".join(f"{word.upper()} {' '.join(word)}\n" for word in words))
    (root / "tiny.toml").write_text(TINY)
    options = [*OVERRIDES, *(f"--set={item}" for item in OTHER_SYSTEMS), "--config", root / "tiny.toml"]
    run = cli(
        "recipe", "an4", "--corpus", corpus, "--workdir", root / "exp", *options, "--device=cpu", "--jobs=1"
    )
    assert f"the pronunciations come from {corpus}/etc/an4.dic" in run.stderr
    return root / "exp"


@pytest.fixture(scope="module")
def results(workdir):
    return json.loads((workdir / "results.json").read_text())


@pytest.fixture
def model(workdir, tmp_path):
    return shutil.copytree(workdir / "models/pipeline-3pass-crf@kaldi", tmp_path / "moved |")


def test_the_recipe_gains_two_rows_that_have_learned_the_corpus(results):
    rows = {row["name"]: row for row in results["systems"]}
    # Wide bounds: they catch a wrong graph or wrong labels, whatever the processor's rounding.
    assert rows["asr@kaldi"]["wer"] < 50 and rows["pipeline-3pass-crf@kaldi"]["ser"] < 50


def test_the_results_say_what_smbr_and_each_pass_change(results):
    passes = results["kaldi_passes"]
    assert [(row["criterion"], row["last_pass"]) for row in passes] == [
        (criterion, lm) for criterion in ("lattice-free MMI", "sMBR") for lm in ("2gram", "3gram", "4gram")
    ]
    (kept,) = (row for row in passes if row["kept"])
    assert kept["dev_wer"] == min(row["dev_wer"] for row in passes if row["last_pass"] == "4gram")


def test_a_moved_model_gives_the_score_of_the_table(cli, workdir, results, model, tmp_path):
    test, found = workdir / "data/test.jsonl", tmp_path / "found.jsonl"
    cli("decode", test, "--model", model, "--output", found, "--jobs", 2)
    score = json.loads(cli("score", test, found, "--json").stdout)
    row = next(row for row in results["systems"] if row["name"] == "pipeline-3pass-crf@kaldi")
    assert (score["ser"], score["wer"]) == (row["ser"], row["wer"])
    assert {json.loads(line)["recogniser"] for line in found.read_text().splitlines()} == {"kaldi"}


def test_words_have_confidences_and_times_from_the_start_of_the_file(model, tmp_path):
    clip = say(["one", "two", "one"])
    path = write_wav(tmp_path / "late.wav", np.concatenate([silence(3), clip]))
    words = speechner.load(model).decode(path, offset=3).words
    assert words and all(0 < word.confidence <= 1 for word in words)
    times = [3, *(time for word in words for time in (word.start, word.end)), 3 + len(clip) / 16000]
    assert all(earlier <= later for earlier, later in pairwise(times))
    assert words[-1].end - words[0].start > 0.5


def test_a_clip_that_stops_inside_a_word_is_decoded(model):
    # A beam this narrow keeps no path that has finished its word.
    description = json.loads((path := model / "recogniser/model.json").read_text())
    path.write_text(json.dumps(description | {"search": {"beam": 0.1, "lattice_beam": 0.1}}))
    result = speechner.load(model).decode(say(["one", "two"])[:-3800], 16000)
    assert all(word.end <= result.duration for word in result.words)


@pytest.mark.parametrize("samples", [silence(0), noise(0.03), silence(10)], ids=len)
def test_no_speech_gives_an_empty_result(model, samples):
    assert speechner.load(model).decode(samples, 16000).words == ()


def test_turning_it_on_or_changing_it_trains_no_other_system(cli, workdir):
    def plan(*options):
        lines = cli("recipe", "an4", "--workdir", workdir, "--dry-run", *options).stdout.splitlines()
        return [int(line.split()[1]) for line in lines if ": run" in line]

    assert plan() == []
    assert plan("--set=kaldi.chain.epochs=9") == [6, 7]
    assert plan("--set=kaldi.train=false") == [4, 6, 7]


def test_a_run_that_fails_names_the_program_and_resumes_there(cli, workdir, tmp_path):
    copy = shutil.copytree(workdir, workdir.with_name("copy"))
    steps = {path: path.stat().st_mtime_ns for path in copy.glob("training/kaldi/*/log/*.log")}
    (chunks,) = copy.glob("training/kaldi/smbr-chunks-*/*.ark")
    chunks.rename(tmp_path / "chunks")
    command = ["recipe", "an4", "--workdir", copy, "--set=kaldi.smbr.epochs=2", "--device=cpu", "--jobs=1"]
    message = cli(*command, status=1).stderr
    assert "Kaldi's nnet3-discriminative-copy-egs failed with status" in message and chunks.name in message
    shutil.move(tmp_path / "chunks", chunks)
    cli(*command, "--set=tune=true")
    assert list(copy.glob("training/kaldi/smbr-*/2.mdl"))
    assert steps == {path: path.stat().st_mtime_ns for path in steps}


@pytest.mark.parametrize(
    ("wanted", "taken"), [(None, 3000), (1, 500), (1000, 1000), (1001, 1500), (9999, 3000)]
)
def test_smbr_takes_its_sample_from_the_whole_corpus_at_its_own_speed(tmp_path, wanted, taken):
    clips = Clips(Workspace(tmp_path), 3000, (1.0, 0.9))
    ranks = sorted(rank for shard in clips.sample(wanted) for rank in clips.ranks(shard))
    assert len(set(ranks)) == len(ranks) == taken and ranks[0] < 10 and ranks[-1] > 2990


def test_a_damaged_folder_is_named(cli, model, tmp_path):
    clip = write_wav(tmp_path / "clip.wav", say(["one", "two"]))
    (model / "recogniser/HCLG.fst").write_bytes(b"not a graph")
    assert "Kaldi's nnet3-latgen-faster" in cli("decode", clip, "--model", model, status=1).stderr
    (model / "recogniser/HCLG.fst").unlink()
    assert "damaged or incomplete" in cli("decode", clip, "--model", model, status=1).stderr


def test_the_program_that_is_blamed_is_the_one_that_failed(kaldi, tmp_path):
    matrices = (f"u{rank} [ {'1 ' * 5000}]\n".encode() for rank in range(200))
    command = "copy-feats ark:- ark:- | transform-feats absent.mat ark:- ark:- | copy-matrix ark:- ark:out"
    with pytest.raises(
        KaldiError, match=r"(?s)Kaldi's transform-feats failed.*step\.2\.log.*ERROR.*absent"
    ) as error:
        run_pipeline(command, tmp_path, tmp_path / "step", matrices)
    assert "Stack-Trace" not in str(error.value)


def test_without_kaldi_one_line_says_how_to_install_it_before_any_work(
    cli, tone_corpus, tmp_path, monkeypatch
):
    monkeypatch.setenv("SPEECHNER_KALDI", str(tmp_path / "nowhere"))
    options = ["--corpus", tone_corpus, "--workdir", tmp_path / "exp", "--set=kaldi.train=true"]
    line = cli("recipe", "an4", *options, status=1).stderr.splitlines()[-1]
    assert f"micromamba create -p {tmp_path}/nowhere -c conda-forge 'kaldi=*=cpu*'" in line
    assert not (tmp_path / "exp/data").exists()


def test_the_name_kaldi_cannot_be_taken_twice(cli, tmp_path):
    options = ["--set=kaldi.train=true", "--set=recognisers.kaldi=test.ctm"]
    assert "another name" in cli("recipe", "an4", "--workdir", tmp_path, *options, status=2).stderr


def test_a_downloaded_corpus_is_found_again_for_its_lexicon(tmp_path, monkeypatch):
    monkeypatch.setenv("SPEECHNER_CACHE", str(tmp_path / "cache"))
    with tarfile.open(tmp_path / "corpus.tar", "w") as archive:
        archive.add(write_wav(tmp_path / "clip.wav", silence(0.1)), "wav/clip.wav")
    corpus = fetch_archive("tones", (tmp_path / "corpus.tar").as_uri())
    assert fetched_corpus_of(corpus / "wav/clip.wav") == corpus.resolve()
    assert fetched_corpus_of(tmp_path / "clip.wav") is None
