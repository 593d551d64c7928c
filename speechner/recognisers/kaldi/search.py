"""The commands that go from features to a lattice, and from a lattice to timed words."""

from collections.abc import Iterable, Mapping

from speechner.annotation.transcript import Word
from speechner.recognisers.kaldi.features import OUTPUT_FRAME_SECONDS, SUBSAMPLING
from speechner.recognisers.kaldi.graph import WORD_BOUNDARIES, lm_name
from speechner.recognisers.kaldi.settings import SearchSettings

# Longer chunks waste less time on the context that they share.
NETWORK_OPTIONS = f"--acoustic-scale=1 --frame-subsampling-factor={SUBSAMPLING} --frames-per-chunk=150"
# Speech that the network cannot make out gives lattices so dense that aligning them takes megabytes a second.
_MAX_DEPTH = 300


def first_pass(model: str, graph: str, features: str, settings: SearchSettings, threads: int = 1) -> str:
    """It writes lattices. Add where to."""
    program = "nnet3-latgen-faster" + (f"-parallel --num-threads={threads}" if threads > 1 else "")
    return (
        f"{program} {NETWORK_OPTIONS} --allow-partial=true --beam={settings.beam} "
        f"--lattice-beam={settings.lattice_beam} --max-active={settings.max_active} "
        f"{model} {graph} {features}"
    )


def rescoring(lms: str, rank: int, lattices: str) -> str:
    """It takes the scores of one model of the folder `lms` away, and adds the next one's. Add where to."""
    return (
        f"lattice-lmrescore-const-arpa --lm-scale=-1 {lattices} {lms}/{lm_name(rank - 1)} ark:- | "
        f"lattice-lmrescore-const-arpa --lm-scale=1 ark:- {lms}/{lm_name(rank)}"
    )


def thinning(max_depth: int, lattices: str) -> str:
    """It keeps the `max_depth` best arcs of each frame. Add where to write the lattices."""
    return f"lattice-limit-depth --acoustic-scale=1 --max-arcs-per-frame={max_depth} {lattices}"


def word_alignment(lms: str, model: str, lattices: str) -> str:
    """It makes each arc cover its word, and no pause. Add where to write the lattices."""
    thinned = thinning(_MAX_DEPTH, lattices)
    return f"{thinned} ark:- | lattice-align-words {lms}/{WORD_BOUNDARIES} {model} ark:-"


def best_words(lattices: str, settings: SearchSettings) -> str:
    """It writes the words of least Bayes risk, with their posteriors, as a CTM. Add where to."""
    return (
        f"lattice-add-penalty --word-ins-penalty={settings.word_penalty} {lattices} ark:- | "
        f"lattice-to-ctm-conf --inv-acoustic-scale={settings.lm_weight} --frame-shift={OUTPUT_FRAME_SECONDS} "
        "--confidence-digits=4 ark:-"
    )


def words_by_number(lines: Iterable[str]) -> dict[str, str]:
    """From the lines of a symbol table."""
    return {number: word for word, number in map(str.split, lines)}


def words_by_key(ctm: Iterable[str], names: Mapping[str, str]) -> dict[str, list[Word]]:
    found: dict[str, list[Word]] = {}
    for key, _, start, length, number, posterior in map(str.split, ctm):
        # The start of a word that the recording cuts short has no number.
        if number != "0":
            words = found.setdefault(key, [])
            first = max(float(start), (words[-1].end or 0.0) if words else 0.0)
            glued = bool(words) and words[-1].text.endswith("'")
            end = max(first, round(float(start) + float(length), 2))
            words.append(Word(names[number], first, end, min(1.0, float(posterior)), glued))
    return found
