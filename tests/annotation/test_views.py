import dataclasses

import pytest
from hypothesis import given
from hypothesis import strategies as st
from trees import transcripts

from speechner.annotation import quaero
from speechner.annotation.events import Close, Open, from_events, to_events
from speechner.annotation.inline import from_inline, to_inline
from speechner.annotation.levels import from_levels, to_levels
from speechner.annotation.offsets import from_offsets
from speechner.annotation.tokens import from_text
from speechner.annotation.transcript import AnnotationError, Entity, Transcript, Word

TOWN_HALL = (
    "la <org.adm> <kind> mairie </kind> de <loc.adm.town> <name> paris </name> </loc.adm.town> </org.adm>"
)


def test_the_inventory_has_73_labels():
    assert (len(quaero.TYPES), len(quaero.COMPONENTS), len(quaero.LABELS)) == (44, 28, 73)
    assert {"millenium", "loc.oro", "noisy-entities"} <= quaero.LABELS


def test_a_transcript_cannot_change():
    with pytest.raises(dataclasses.FrozenInstanceError):
        from_inline(TOWN_HALL).entities = ()


@pytest.mark.parametrize(
    "entities",
    [
        (Entity("a", 1, 1),),
        (Entity("a", 0, 4),),
        (Entity("a", 0, 2), Entity("b", 1, 3)),
        (Entity("a", 0, 1, (Entity("b", 0, 2),)),),
    ],
)
def test_an_ill_formed_tree_cannot_be_made(entities):
    with pytest.raises(AnnotationError):
        from_text("un deux trois").with_entities(entities)


@given(transcripts(vocabulary=("la", "été", "l'", "<", ">", "\\", "&", "[")))
def test_inline_tags_round_trip(transcript):
    assert from_inline(to_inline(transcript)) == transcript


@given(st.text(alphabet="ab <>/\\&\"=.'unk", max_size=30))
def test_any_text_stays_text(text):
    transcript = from_text(text)
    read = from_inline(to_inline(transcript))
    assert (read.text, read.entities) == (transcript.text, ())


@given(transcripts())
def test_levels_round_trip(transcript):
    assert from_levels(transcript.with_entities(()), to_levels(transcript)) == transcript


@given(transcripts())
def test_events_round_trip(transcript):
    assert from_events(to_events(transcript)) == transcript


@given(transcripts(vocabulary=("la", "été")))
def test_offsets_round_trip(transcript):
    starts = [len(" ".join([*transcript.tokens[:index], ""])) for index in range(len(transcript.words) + 1)]
    ranges = [(node.label, starts[node.first], starts[node.stop] - 1) for node, _ in transcript.nodes()]
    assert from_offsets(transcript.text, ranges) == (transcript, [])


def test_the_levels_are_those_of_the_paper():
    assert to_levels(from_inline(TOWN_HALL)) == [
        ["O", "B-org.adm", "I-org.adm", "I-org.adm"],
        ["O", "O", "O", "B-loc.adm.town"],
        ["O", "B-kind", "O", "B-name"],
    ]


def test_types_only_lifts_a_type_out_of_a_component():
    counted = "<amount> <val> sept </val> <object> <func.coll> juges </func.coll> </object> </amount>"
    assert to_inline(quaero.types_only(from_inline(counted))) == (
        "<amount> sept <func.coll> juges </func.coll> </amount>"
    )


@pytest.mark.parametrize(
    ("tagged", "message"),
    [
        ("<a> x", "<a> is never closed"),
        ("x </a>", "</a> closes a tag that is not open"),
        ("<a> <b> x </a> </b>", "</a> crosses <b>"),
        ("<a> </a> x", "<a> is empty"),
        ("<a> " * 100_000, "limit of 16"),
    ],
    ids=["unclosed", "stray", "crossing", "empty", "deep"],
)
def test_a_faulty_reference_is_refused(tagged, message):
    with pytest.raises(AnnotationError, match=message):
        from_inline(tagged)


def test_tags_may_touch_and_carry_attributes():
    read = from_inline('à <loc.adm.town><name correction="Brest">Brst</name></loc.adm.town> <unk> 2 < 3')
    assert to_inline(read) == r"à <loc.adm.town> <name> Brst </name> </loc.adm.town> \<unk> 2 \< 3"


@pytest.mark.parametrize(
    ("events", "repaired", "repairs"),
    [
        ([Open("a"), Open("b"), Word("x")], "<a> <b> x </b> </a>", 2),
        ([Close(), Word("x"), Close()], "x", 2),
        ([Open("a"), Close(), Word("x"), Open("b")], "x", 2),
    ],
)
def test_a_prediction_is_repaired_and_the_repairs_counted(events, repaired, repairs):
    transcript = from_events(events)
    assert (to_inline(transcript), transcript.repairs) == (repaired, repairs)


@pytest.mark.parametrize(
    ("levels", "repaired", "repairs"),
    [
        (["O I-a I-a", "O O O", "O O O"], "x <a> y z </a>", 1),
        (["B-a B-a O", "O O O", "B-c I-c I-c"], "<a> <c> x </c> </a> <a> <c> y </c> </a> z", 1),
        (["O O O", "B-b O O", "B-c O O"], "x y z", 2),
    ],
    ids=["stray I", "crossing child", "no root"],
)
def test_predicted_levels_are_repaired(levels, repaired, repairs):
    transcript = from_levels(from_text("x y z"), [level.split() for level in levels])
    assert (to_inline(transcript), transcript.repairs) == (repaired, repairs)


@given(st.lists(st.sampled_from([Open("a"), Open("a"), Open("b"), Close(), Word("x")]), max_size=60))
def test_any_stream_gives_a_tree_with_all_its_words(events):
    transcript = from_events(events)
    assert len(transcript.words) == events.count(Word("x"))
    assert from_inline(to_inline(transcript)) == Transcript(transcript.words, transcript.entities)
