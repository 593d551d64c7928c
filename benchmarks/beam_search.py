"""The tree search against pyctcdecode, on one core, on the posteriors of a speech recipe's test set.

Each is tuned on the recipe's dev set, from the recipe's weights. The tree search then takes the narrowest
width that is no worse than the peer there. Its time includes its word times, unlike the peer's.
"""

import argparse
import gc
import json
import math
import time
from pathlib import Path

import numpy as np

import speechner
from speechner.audio.reading import read_samples
from speechner.decoding.beam import BeamSearch
from speechner.decoding.hotwords import Hotwords
from speechner.decoding.pool import SearchPool
from speechner.decoding.posteriors import Posteriors
from speechner.decoding.settings import BeamSettings
from speechner.decoding.tree_search import TreeSearch
from speechner.decoding.tuning import tune
from speechner.languages.spoken import spoken_form
from speechner.recognisers.ctc import CtcRecogniser
from speechner.scoring.report import score_corpus
from speechner.storage.digests import digest_of, digest_of_files

WIDTHS = (4, 8, 16, 32, 64)
LIST_SIZE = 1000


def posteriors_and_references(model, lines):
    clips = model.acoustic.posteriors(
        [read_samples(line.audio, line.offset, line.duration) for line in lines]
    )
    return clips, [spoken_form(line.transcript, line.language) for line in lines]


def tuned(name, model, dev, arguments):
    """Kept in the workdir, since tuning takes far longer than measuring."""
    key = digest_of([digest_of_files(arguments.folder), arguments.width, arguments.tuning_clips, name])
    path = arguments.workdir / f"benchmarks/{name}-{key}.json"
    if not path.exists():
        start = model.beam.settings.model_copy(update={"search": name, "width": arguments.width})
        step = math.ceil(len(dev[0]) / arguments.tuning_clips)
        with SearchPool(model.with_lm(model.beam.lm_path, start).beam, arguments.jobs) as pool:
            settings = tune(pool, *(side[::step] for side in dev))
        path.parent.mkdir(exist_ok=True)
        path.write_text(settings.model_dump_json())
    return BeamSettings.model_validate_json(path.read_text())


def decoded(search, clips):
    # Otherwise a short input may pay for the garbage of earlier work.
    gc.collect()
    start_time = time.process_time()
    if isinstance(search, TreeSearch):
        return list(map(search, clips)), time.process_time() - start_time
    spellings = list(map(search.spelling, clips))
    seconds = time.process_time() - start_time
    return list(map(search.units.decode, spellings)), seconds


def measured(search, clips, references):
    found, seconds = decoded(search, clips)
    score = score_corpus(
        *({str(rank): item for rank, item in enumerate(side)} for side in (references, found))
    )
    return {
        "ser": score.ser,
        "seconds": seconds,
        "wer": score.wer,
        "repairs": score.repairs,
        "width": search.settings.width,
    }


def names_in(transcripts):
    nodes = ((item, node) for item in transcripts for node, _ in item.nodes())
    return sorted(
        {
            " ".join(item.tokens[node.first : node.stop])
            for item, node in nodes
            if node.label in ("name", "name.last", "name.first")
        }
    )


def with_names(model, settings, clips, references, train):
    """The list holds the test set's names that training never saw, filled up with names from training."""
    seen = names_in(spoken_form(line.transcript, line.language) for line in train)
    said = sorted(set(names_in(references)) - set(seen))[:LIST_SIZE]
    listed = [*said, *np.random.default_rng(0).permutation(seen)[: LIST_SIZE - len(said)].tolist()]
    figures = {"listed": len(listed), "unseen_and_said": len(said)}
    for title, names in {"without": None, "with": Hotwords(listed, model.language)}.items():
        found, seconds = decoded(
            TreeSearch(model.acoustic.units, model.beam.lm_path, settings, names, model.pairs, model.nesting),
            clips,
        )
        texts = [[f" {' '.join(item.tokens)} " for item in side] for side in (references, found)]
        counts = np.array([[[text.count(f" {name} ") for name in listed] for text in side] for side in texts])
        right = counts.min(axis=0)
        figures[title] = {
            "seconds": seconds,
            "recall_of_unseen": 100 * right[:, : len(said)].sum() / max(1, counts[0][:, : len(said)].sum()),
            "false_names": int((counts[1] - right).sum()),
        }
    return figures


def by_length(search, clips):
    """Microseconds per frame, as more and more clips are joined into one."""
    joined = (
        Posteriors(np.concatenate([clip.log_probs for clip in clips[:count]])) for count in (10, 40, 160)
    )
    return {len(clip.log_probs): 1e6 * decoded(search, [clip])[1] / len(clip.log_probs) for clip in joined}


def plot(curves, path):
    from matplotlib.figure import Figure

    figure = Figure((6, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, points in curves.items():
        axes.plot([item["seconds"] for item in points], [item["ser"] for item in points], "o-", label=name)
        for item in points:
            axes.annotate(item["width"], (item["seconds"], item["ser"]), (4, 4), textcoords="offset points")
    axes.set(xscale="log", xlabel="Seconds on one core (points are beam widths)", ylabel="SER, %")
    axes.legend()
    figure.savefig(path, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workdir", type=Path, default=Path("exp/synthetic"))
    parser.add_argument("--system", default="e2e-curriculum-4gram")
    parser.add_argument("--width", type=int, default=16, help="of pyctcdecode")
    parser.add_argument("--tuning-clips", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=1, help="for tuning alone")
    parser.add_argument("--plot", type=Path, help="also try several widths, and draw SER against time here")
    parser.add_argument("--names", action="store_true", help="also try a list of names, and long inputs")
    parser.add_argument("--json", action="store_true", help="print on one line")
    arguments = parser.parse_args()
    arguments.folder = arguments.workdir / "models" / arguments.system
    if not arguments.folder.is_dir():
        parser.error(
            f"{arguments.folder} is missing: run `speechner recipe synthetic` first, or give --workdir"
        )
    model = CtcRecogniser.load(arguments.folder, "cpu")
    clips, references = posteriors_and_references(
        model, speechner.read_manifest(arguments.workdir / "data/test.jsonl")
    )
    dev = posteriors_and_references(model, speechner.read_manifest(arguments.workdir / "data/dev.jsonl"))
    settings = {name: tuned(name, model, dev, arguments) for name in ("tree", "pyctcdecode")}

    def search(name, width) -> TreeSearch | BeamSearch:
        return model.with_lm(model.beam.lm_path, settings[name].model_copy(update={"width": width})).beam

    to_match = measured(search("pyctcdecode", arguments.width), *dev)["ser"]
    enough = (width for width in WIDTHS if measured(search("tree", width), *dev)["ser"] <= to_match)
    widths = {"tree": next(enough, WIDTHS[-1]), "pyctcdecode": arguments.width}
    figures = {name: measured(search(name, width), clips, references) for name, width in widths.items()}
    if arguments.plot:
        curves = {
            name: [
                own if width == own["width"] else measured(search(name, width), clips, references)
                for width in WIDTHS
            ]
            for name, own in figures.items()
        }
        plot(curves, arguments.plot)
        figures["widths"] = curves
    if arguments.names:
        train = speechner.read_manifest(arguments.workdir / "data/train.jsonl")
        figures["names"] = with_names(model, settings["tree"], clips, references, train)
        figures["microseconds_per_frame"] = by_length(search("tree", arguments.width), clips)
    print(json.dumps(figures, indent=None if arguments.json else 2))


if __name__ == "__main__":
    main()
