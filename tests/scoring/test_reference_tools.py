"""Agreement with the recorded outputs of ne-scoring-gen and sclite."""

import json
import re
from dataclasses import asdict
from pathlib import Path

import pytest

from speechner.annotation.inline import from_inline
from speechner.annotation.tokens import from_text
from speechner.scoring.report import score_corpus
from speechner.scoring.ser.matching import match_slots
from speechner.scoring.ser.slots import FuzzySlot, slots_of

COUNTS = ("correct", "substitutions", "deletions", "insertions")


@pytest.fixture(params=["sample", "all"])
def recorded(request):
    sample = request.param == "sample"
    folder = Path(__file__).parent / "recorded" if sample else request.getfixturevalue("shared") / "scoring"

    def read(name, *fields):
        lines = (folder / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
        cases = [case for case in map(json.loads, lines) if all(field in case for field in fields)]
        assert cases
        return cases

    return read


@pytest.mark.parametrize("name", ["cases", "random_cases"])
def test_the_cost_is_the_official_one(recorded, name):
    for case in recorded(name, "cost"):
        if "ref_slots" in case:
            continue
        score = score_corpus(
            {"u": from_inline(case["ref"])}, {"u": from_inline(case["hyp"])}, normalise=False
        )
        assert (score.cost, score.slots, score.approximate) == (case["cost"], case["n_ref"], 0), case
        assert all(getattr(score.slot_counts, count) == case[count] for count in COUNTS if count in case), (
            case
        )


@pytest.mark.parametrize("name", ["cases", "random_fuzzy_cases"])
def test_the_cost_with_fuzzy_boundaries_is_the_official_one(recorded, name):
    for case in recorded(name, "ref_slots"):
        references = [
            FuzzySlot(slot["label"], slot["starts"], slot["ends"], slot["depth"])
            for slot in case["ref_slots"]
        ]
        # The recorded gaps count words between spaces, so elisions must stay whole.
        hypothesis = from_inline(re.sub(r"(?<=\w)'", "", case["hyp"]))
        matching = match_slots(references, slots_of(hypothesis))
        assert (matching.cost, matching.approximate) == (case["cost"], 0), case


def test_word_counts_are_those_of_sclite(recorded):
    for case in recorded("sclite_cases"):
        score = score_corpus({"u": from_text(case["ref"])}, {"u": from_text(case["hyp"])}, normalise=False)
        assert asdict(score.word_counts) == {count: case[count] for count in COUNTS}, case
