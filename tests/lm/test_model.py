import gzip
import pickle
import shutil
import subprocess

import pytest
from hypothesis import given
from trees import transcripts

from speechner.annotation.inline import from_inline
from speechner.errors import SpeechnerError
from speechner.lm.estimation import estimate
from speechner.lm.model import NgramModel
from speechner.lm.words import CLOSE_WORD, lm_words, open_word

pytest.importorskip("kenlm")

SENTENCES = [
    lm_words(from_inline(line))
    for line in ("il vit à <loc.adm.town> <name> brest </name> </loc.adm.town>", "il dort", "elle vit")
]


@pytest.fixture
def arpa(tmp_path):
    estimate(SENTENCES, 3, tmp_path / "lm.arpa", estimator="python")
    return tmp_path / "lm.arpa"


@pytest.fixture(params=["arpa", "gzip", "probing", "trie"])
def stored(request, arpa):
    path = arpa.with_name("modèle de langue")
    if request.param in ("arpa", "gzip"):
        path.write_bytes((gzip.compress if request.param == "gzip" else bytes)(arpa.read_bytes()))
    elif shutil.which("build_binary"):
        subprocess.run(["build_binary", request.param, arpa, path], check=True, capture_output=True)
    else:
        pytest.skip("needs build_binary: see lm/README.md")
    return path


def test_tags_are_words_with_one_shared_close():
    assert SENTENCES[0] == ["il", "vit", "à", "<loc.adm.town>", "<name>", "brest", "</>", "</>"]


@given(transcripts())
def test_every_word_and_node_is_there(transcript):
    words, labels = lm_words(transcript), [node.label for node, _ in transcript.nodes()]
    assert [word for word in words if word[0] != "<"] == transcript.tokens
    assert [word for word in words if word[0] == "<" and word != CLOSE_WORD] == list(map(open_word, labels))
    assert words.count(CLOSE_WORD) == len(labels)


def test_labels_named_like_reserved_words(tmp_path):
    labels = ["s", "unk", "UNK"]
    estimate([[open_word(label), "mot", CLOSE_WORD] for label in labels], 2, tmp_path / "lm.arpa")
    NgramModel(tmp_path / "lm.arpa").check_tags(labels)


def test_every_format_loads_quietly_and_scores_alike(stored, arpa, capfd):
    model = pickle.loads(pickle.dumps(NgramModel(stored)))
    assert capfd.readouterr() == ("", "")
    assert (model.path, model.order, "brest" in model, "paris" in model) == (stored, 3, True, False)
    dev = [["elle", "vit", "à", "paris"]]
    assert model.perplexity(dev) == pytest.approx(NgramModel(arpa).kenlm.perplexity("elle vit à paris"))
    assert model.oov_rate(dev) == 25


def test_a_model_for_other_tags_is_refused_with_their_names(stored):
    model = NgramModel(stored)
    model.check_tags(["loc.adm.town", "name"])
    with pytest.raises(SpeechnerError, match="it lacks <city>"):
        model.check_tags(["loc.adm.town", "name", "city"])
    with pytest.raises(SpeechnerError, match="acoustic model lacks <name>"):
        model.check_tags(["loc.adm.town"])
    with pytest.raises(SpeechnerError, match="acoustic model lacks </> <loc"):
        model.check_tags([])


@pytest.mark.parametrize("share", [0, 0.1, 0.7])
def test_a_truncated_file_is_one_line(stored, share):
    data = stored.read_bytes()
    stored.write_bytes(data[: int(len(data) * share)])
    with pytest.raises(SpeechnerError, match=r"\A.*modèle de langue is not a usable .*\Z"):
        NgramModel(stored)


def test_a_missing_or_foreign_file_is_named(tmp_path):
    with pytest.raises(SpeechnerError, match=r"lm\.arpa: No such file"):
        NgramModel(tmp_path / "lm.arpa")
    (tmp_path / "lm.arpa").write_bytes(bytes(range(255, 0, -1)))
    with pytest.raises(SpeechnerError, match="not a usable"):
        NgramModel(tmp_path / "lm.arpa")
