"""From a result, corrected in Praat, to a tagger that knows the user's own label."""

from results import result
from speech import noise, write_wav

import speechner


def shape(entity):
    return [(node.label, node.text) for node in entity.walk()]


def test_a_label_changed_in_a_textgrid_is_learned(cli, tmp_path):
    decoded, grid = result(audio=write_wav(tmp_path / "clip.wav", noise(6))), tmp_path / "clip.TextGrid"
    speechner.write_manifest(tmp_path / "result.jsonl", [decoded])
    cli("convert", tmp_path / "result.jsonl", "--output", grid)
    grid.write_text(grid.read_text("utf-8").replace('"pers.ind"', '"guest"'), "utf-8")
    cli("convert", grid, "--language=fr", "--output", tmp_path / "train.jsonl")
    cli(
        "train",
        "tagger",
        tmp_path / "train.jsonl",
        "--init",
        "shipped",
        "--output",
        tmp_path / "model",
        "--set=transformer.replay=50",
    )
    system = speechner.load(tmp_path / "model")
    mayor, guest = system.tag(decoded.text).entities
    assert shape(guest) == [("guest", "Lina Morvan"), ("name.first", "Lina"), ("name.last", "Morvan")]
    assert shape(mayor) == shape(decoded.entities[0])
    unseen = system.tag("Elle a payé 20 euros à Lille mardi.")
    assert [entity.label.partition(".")[0] for entity in unseen.entities] == ["amount", "loc", "time"]
