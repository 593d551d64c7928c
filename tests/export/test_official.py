import json
import re

from hypothesis import given
from trees import transcripts

from speechner.annotation.inline import from_inline
from speechner.export.official import official_pair
from speechner.scoring.report import score_corpus


def test_aref_is_what_the_official_scorer_was_given(shared):
    cases = map(json.loads, (shared / "scoring/cases.jsonl").read_text("utf-8").splitlines())
    case = next(case for case in cases if case["id"] == "asr_substituted_word")
    found = {"u": from_inline(case["hyp"])}
    assert official_pair(found, found, "fr") == (case["ref"].lower() + "\n", case["hyp"].lower() + "\n", 0)


@given(transcripts(), transcripts(), transcripts())
def test_both_files_hold_one_text_and_ids_run_without_gaps(first, second, found):
    references, hypotheses = {"a": first, "b": second}, {"a": found, "b": second}
    aref, inline, lost = official_pair(references, hypotheses, "fr")
    assert re.sub(r"<[^>]*>|\s", "", aref) == re.sub(r"<[^>]*>|\s", "", inline)
    marks = re.findall(r'<annotation id="(\d+)" type="[^"]+" ftype="(\w+)" depth="(\d+)"( parent)?', aref)
    every = set(range(score_corpus(references, hypotheses).slots - lost))
    assert all({int(mark[0]) for mark in marks if role in mark[1]} == every for role in "se")
    assert all((depth != "0") == bool(parent) for _, _, depth, parent in marks)
