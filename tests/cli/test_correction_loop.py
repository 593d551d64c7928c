"""From a recording to a tagger that knows the user's own label, with whisper-tiny and the shipped tagger."""

import shutil

import speechner
from speechner.corpora.formats import read_labelled


def test_a_label_changed_in_a_textgrid_is_learned(cli, request, tmp_path):
    clip, grid = request.config.rootpath / "examples/demo.ogg", tmp_path / "clip.TextGrid"
    cli("decode", clip, "--asr", "tiny", "--language", "fr", "--output", grid)
    # Whatever the small model makes of a synthetic voice, its first entity gets a label of ours.
    first = read_labelled(grid)[0].entities[0]
    grid.write_text(grid.read_text("utf-8").replace(f'"{first.label}"', '"guest"', 1), "utf-8")
    cli("convert", grid, "--language=fr", "--output", tmp_path / "train.jsonl")
    cli("train", "tagger", tmp_path / "train.jsonl", "--init", "shipped", "--output", tmp_path / "model")
    system = speechner.load(tmp_path / "model", asr="tiny", language="fr")
    request.addfinalizer(lambda: shutil.rmtree(system.tagger.prepare()))
    learned = system.decode(clip).entities[0]
    assert (learned.label, learned.text) == ("guest", first.text)
    assert [child.label for child in learned.children] == [child.label for child in first.children]
    # What tiny hears varies with the processor, so any one type may be the one that became a guest.
    renamed = first.label.partition(".")[0]
    unseen = system.tag("Elle a payé 20 euros à Lille mardi.").entities
    for entity, kind in zip(unseen, ["amount", "loc", "time"], strict=True):
        assert entity.label.partition(".")[0] in ({kind, "guest"} if kind == renamed else {kind})
