from speechner.experiments.speech.rows import RowKind, Rows
from speechner.experiments.speech.settings import SpeechSettings, speech_settings
from speechner.recognisers.ctc_models import learns_from_text


def test_each_row_has_a_kind_and_a_recogniser_named_twice_is_one_row():
    recognisers = {"plain": "asr-greedy", "tagged": "e2e-direct-greedy", "whisper": "tiny", "off": ""}
    rows = Rows(speech_settings(SpeechSettings, [{"lms": ["3gram"], "recognisers": recognisers}]))
    by_kind = {kind: [name for name, own in rows.kinds.items() if own is kind] for kind in RowKind}
    assert by_kind[RowKind.RECOGNISER] == ["asr-greedy", "asr-3gram", "asr@whisper"]
    assert "e2e-direct-greedy" in by_kind[RowKind.END_TO_END]
    assert len(by_kind[RowKind.PIPELINE]) == 4
    assert rows.kinds.keys() - set(rows.systems) == {"3pass-crf@manual"} == set(by_kind[RowKind.TAGGER])


def test_parakeet_can_be_the_front_end_of_the_pretrained_rows_alone():
    settings = speech_settings(SpeechSettings, [{"pretrained": {"encoder": {"name": "parakeet"}}}])
    assert "e2e-pretrained-4gram" in Rows(settings).ctc
    assert learns_from_text(settings.of_phase("pretrained-curriculum"))
    assert not learns_from_text(settings.of_phase("curriculum"))
