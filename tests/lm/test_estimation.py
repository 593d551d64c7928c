import shutil
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speechner.errors import SpeechnerError, UsageError
from speechner.lm.arpa import write_arpa
from speechner.lm.estimation import estimate
from speechner.lm.interpolation import interpolate
from speechner.lm.kneser_ney import kneser_ney
from speechner.lm.model import NgramModel

kenlm = pytest.importorskip("kenlm")
needs_lmplz = pytest.mark.skipif(not shutil.which("lmplz"), reason="needs lmplz: see lm/README.md")
each_estimator = pytest.mark.parametrize("estimator", ["python", pytest.param("lmplz", marks=needs_lmplz)])

THREE = [line.split() for line in ("il vit à <loc> brest </>", "elle vit à <loc> nantes </>", "il dort")]
corpora = st.lists(st.lists(st.sampled_from("abcdefgh"), min_size=1, max_size=8), min_size=1, max_size=30)


def entries(path):
    rows = (line.split("\t") for line in path.read_text(encoding="utf-8").split("\n") if "\t" in line)
    return {row[1]: (float(row[0]), float(row[2]) if row[2:] else 0) for row in rows}


def largest_difference(path, other):
    ours, theirs = entries(path), entries(other)
    assert ours.keys() == theirs.keys()
    return max(abs(a - b) for ngram in ours for a, b in zip(ours[ngram], theirs[ngram], strict=True))


def assert_sums_to_one(path):
    model, ngrams = NgramModel(path).kenlm, [ngram.split() for ngram in entries(path)]
    vocabulary = [words[0] for words in ngrams if len(words) == 1 and words != ["<s>"]]
    for context in [[], *ngrams]:
        state = kenlm.State()
        model.NullContextWrite(state)
        for word in context:
            previous, state = state, kenlm.State()
            model.BaseScore(previous, word, state)
        total = sum(10 ** model.BaseScore(state, word, kenlm.State()) for word in vocabulary)
        assert total == pytest.approx(1, abs=1e-4), context


@each_estimator
def test_every_ngram_matches_the_recorded_lmplz_model(shared, tmp_path, estimator, caplog):
    lines = (shared / "scoring/lm/text.txt").read_text(encoding="utf-8").splitlines()
    estimate(map(str.split, lines), 4, tmp_path / "lm.arpa", estimator=estimator)
    assert largest_difference(tmp_path / "lm.arpa", shared / "scoring/lm/lmplz-4gram.arpa") < 1e-4
    assert not caplog.text


@each_estimator
@pytest.mark.parametrize("sentences", [THREE, THREE[:1] * 100, [["oui"]]])
def test_a_tiny_text_sums_to_one_with_the_fallback_discounts(tmp_path, sentences, estimator, caplog):
    estimate(sentences, 4, tmp_path / "lm.arpa", estimator=estimator)
    assert_sums_to_one(tmp_path / "lm.arpa")
    assert "4-grams: using the fallback discounts 0.5, 1 and 1.5" in caplog.text


@settings(max_examples=40)
@given(corpora, st.integers(2, 6))
def test_any_text_sums_to_one(tmp_path_factory, sentences, order):
    path = tmp_path_factory.mktemp("lm") / "lm.arpa"
    estimate(sentences, order, path, estimator="python")
    assert_sums_to_one(path)


@needs_lmplz
@settings(max_examples=10)
@given(corpora, st.integers(2, 6))
def test_the_model_does_not_depend_on_lmplz_being_there(tmp_path_factory, sentences, order):
    folder = tmp_path_factory.mktemp("lm")
    for estimator in ("python", "auto"):
        estimate(sentences, order, folder / estimator, estimator=estimator)
    assert largest_difference(folder / "python", folder / "auto") < 1e-4


@each_estimator
def test_reserved_words_and_empty_sentences_are_left_out(tmp_path, estimator):
    estimate(THREE, 3, tmp_path / "clean", estimator=estimator)
    marked = [[], *(["<s>", "<unk>", *words, "<UNK>", "", "</s>"] for words in THREE), ["<unk>"]]
    estimate(marked, 3, tmp_path / "marked", estimator=estimator)
    assert entries(tmp_path / "marked") == entries(tmp_path / "clean")


@pytest.mark.parametrize("sentences", [[], [[], ["<s>", "</s>"]]])
def test_no_text_is_an_error(tmp_path, sentences):
    with pytest.raises(SpeechnerError, match="no text"):
        estimate(sentences, 3, tmp_path / "lm.arpa")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("order", [0, 1, 7])
def test_an_order_that_kenlm_cannot_load_is_refused_before_reading(tmp_path, order):
    sentences = iter(THREE)
    with pytest.raises(UsageError, match="from 2 to 6"):
        estimate(sentences, order, tmp_path / "lm.arpa")
    assert list(sentences) == THREE


def test_a_missing_or_failing_lmplz(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("PATH", str(tmp_path))
    output = tmp_path / "out" / "lm.arpa"
    with pytest.raises(SpeechnerError, match=r"build_lmplz\.sh"):
        estimate(THREE, 3, output, estimator="lmplz")
    (tmp_path / "lmplz").write_text("#!/bin/sh\necho out of memory >&2\nexit 1\n")
    (tmp_path / "lmplz").chmod(0o755)
    estimate(THREE, 3, output)
    assert "using the python estimator" in caplog.text
    with pytest.raises(SpeechnerError, match="out of memory"):
        estimate(THREE, 2, output, estimator="lmplz")
    assert NgramModel(output).order == 3
    assert list(output.parent.iterdir()) == [output]


@settings(max_examples=15)
@given(corpora, corpora, corpora, st.integers(2, 4))
def test_a_mixture_sums_to_one(tmp_path_factory, first, second, dev, order):
    path = tmp_path_factory.getbasetemp() / "mixed.arpa"
    weights = interpolate({"first": first, "second": second, "empty": []}, [*dev, ["z"]], order, path)
    assert weights.keys() == {"first", "second"} and sum(weights.values()) == pytest.approx(1)
    assert_sums_to_one(path)
    assert "z" not in NgramModel(path)


@each_estimator
def test_a_fault_late_in_the_text_leaves_no_model(tmp_path, estimator):
    def sentences():
        yield from THREE
        raise SpeechnerError("line 4")

    with pytest.raises(SpeechnerError, match="line 4"):
        estimate(sentences(), 3, tmp_path / "lm.arpa", estimator=estimator)
    assert not list(tmp_path.iterdir())


@needs_lmplz
def test_both_estimators_prune_alike(tmp_path):
    text = (np.random.default_rng(0).zipf(1.5, (400, 8)) % 200).astype(str).tolist()
    for estimator in ("python", "lmplz"):
        estimate(text, 4, tmp_path / estimator, estimator=estimator, min_count=2)
    assert largest_difference(tmp_path / "python", tmp_path / "lmplz") < 1e-4
    merged = tmp_path / "merged"
    interpolate({"a": text}, text[:5], 4, merged, min_counts={"a": 2}, estimator="lmplz")
    assert largest_difference(merged, tmp_path / "python") < 1e-3


@settings(max_examples=15)
@given(corpora, corpora, corpora, st.integers(2, 4))
def test_a_mixture_of_pruned_models_sums_to_one(tmp_path_factory, first, second, dev, order):
    path, texts = (
        tmp_path_factory.getbasetemp() / "pruned.arpa",
        {"first": first, "second": second, "empty": []},
    )
    weights = interpolate(texts, [*dev, ["z"]], order, path, min_counts={"second": 2}, estimator="python")
    assert weights.keys() == {"first", "second"} and sum(weights.values()) == pytest.approx(1)
    assert_sums_to_one(path)


def test_merging_models_gives_the_mixture_of_their_texts(tmp_path):
    random = np.random.default_rng(0)
    first, second, dev = ((random.zipf(skew, (60, 6)) % 7).astype(str).tolist() for skew in (1.3, 2.5, 1.8))
    texts = {"first": first, "second": second}
    counted = interpolate(texts, dev, 4, tmp_path / "counted")
    merged = interpolate(texts, dev, 4, tmp_path / "merged", min_counts={"first": 1}, estimator="python")
    assert 0.1 < counted["first"] < 0.9 and merged == pytest.approx(counted, abs=0.01)
    assert largest_difference(tmp_path / "counted", tmp_path / "merged") < 0.02


def test_a_mixture_of_one_text_is_its_own_model(tmp_path):
    estimate(THREE, 3, tmp_path / "alone.arpa", estimator="python")
    interpolate({"a": THREE, "b": THREE}, THREE, 3, tmp_path / "mixed.arpa")
    assert largest_difference(tmp_path / "alone.arpa", tmp_path / "mixed.arpa") < 1e-5


def test_a_small_text_like_dev_outweighs_a_large_one(cli, tmp_path):
    texts = {
        "small": "il vit à brest\nelle vit à caen\n",
        "large": "il mange à midi\n" * 99,
        "dev": "il vit à caen",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text, "utf-8")
    command = [
        "lm",
        tmp_path / "small",
        tmp_path / "large",
        "--dev",
        tmp_path / "dev",
        "--output",
        tmp_path / "lm.arpa",
    ]
    pooled, mixed = (
        dict(line.split(": ") for line in cli(*command, *option).stdout.splitlines())
        for option in ([], ["--interpolate"])
    )
    assert float(mixed[f"weight of {tmp_path / 'small'}"]) > 0.7
    assert float(mixed["dev perplexity"]) < float(pooled["dev perplexity"])


@settings(max_examples=25)
@given(sentences=corpora, min_count=st.integers(2, 3))
def test_a_pruned_model_keeps_the_frequent_ngrams_and_sums_to_one(tmp_path_factory, sentences, min_count):
    path, sentences = tmp_path_factory.mktemp("lm") / "lm.arpa", [*sentences, *THREE[:1] * 3]
    model = kneser_ney(sentences, 3, min_count)
    write_arpa(path, model.vocabulary, model.tables)
    marked = [["<s>", *words, "</s>"] for words in sentences]
    counts = Counter(
        " ".join(words[at : at + size])
        for words in marked
        for size in (2, 3)
        for at in range(len(words) - size + 1)
    )
    assert {ngram for ngram in entries(path) if " " in ngram} == {n for n in counts if counts[n] >= min_count}
    assert_sums_to_one(path)
