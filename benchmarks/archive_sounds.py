"""Recall and precision of search by sound, on the names that a recogniser really misspelled.

    python benchmarks/archive_sounds.py REFERENCE RESULTS.jsonl... [--others TAGGED...] [--list]

The queries are the reference's people, and its other capitalised names, that an exact search does not find in
their own recording. One is recalled if a near hit lies on the words that the recogniser wrote in its place.
Every other near hit counts as wrong, even if it is another spelling of the name. `--others` adds tagged texts
to the archive, since a few short clips give a search little chance to be wrong. A reference or results with
no entities are first tagged by the shipped tagger.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

from rapidfuzz.distance import Levenshtein

import speechner
from speechner.annotation.quaero import family
from speechner.annotation.transcript import Entity, Transcript
from speechner.archive.hits import Filters
from speechner.archive.inputs import recordings_in
from speechner.archive.lines import joined
from speechner.archive.sources import Incoming
from speechner.archive.store import Archive
from speechner.corpora.manifest import Utterance
from speechner.languages.folding import folded
from speechner.languages.people import is_person


def names_in(reference: Transcript) -> Iterator[Entity]:
    for node, _ in reference.nodes():
        parts = [child for child in node.children if family(child.label) == "name"]
        if is_person(node.label) and parts:
            yield Entity("name", parts[0].first, parts[-1].stop)
        else:
            yield from (part for part in parts if not reference.text_of(part).islower())


def written_for(name: Entity, reference: Transcript, heard: Transcript) -> range:
    """The recogniser's words between the nearest ones that it got right."""
    sides = ([folded(token) for token in side.tokens] for side in (reference, heard))
    blocks = Levenshtein.opcodes(*sides).as_matching_blocks()
    places = {block.a + at: block.b + at for block in blocks for at in range(block.size)}
    first = max((place + 1 for at, place in places.items() if at < name.first), default=0)
    return range(
        first, min((place for at, place in places.items() if at >= name.stop), default=len(heard.words))
    )


def measure(references: list[Utterance], results: list[Utterance], archive: Archive, listing: bool) -> str:
    heard = {line.id: line.transcript for line in results}
    names = misspelled = recalled = wrong = 0
    for line in (line for line in references if line.id in heard):
        for name in names_in(line.transcript):
            names += 1
            query = line.transcript.text_of(name)
            if archive.search(query, Filters(recordings=[line.id]), near=False):
                continue
            words = written_for(name, line.transcript, heard[line.id])
            near = [hit for hit in archive.search(query, limit=None) if hit.near]
            right = [hit for hit in near if hit.id == line.id and set(range(*hit.span)) & set(words)]
            others = sorted({hit.text for hit in near if hit not in right})
            misspelled, recalled, wrong = misspelled + 1, recalled + bool(right), wrong + len(others)
            if listing:
                written = " ".join(heard[line.id].tokens[words.start : words.stop])
                print(f"  {'found ' if right else 'missed'}  {query} -> {written}  {others or ''}")
    return f"{names} names, {misspelled} misspelled, {recalled} found by sound, {wrong} wrong names"


def tagged(lines: list[Utterance]) -> list[Utterance]:
    return lines if any(line.transcript.entities for line in lines) else list(speechner.load().tag_all(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("reference", type=Path)
    parser.add_argument("results", type=Path, nargs="+")
    parser.add_argument("--others", type=Path, nargs="*", default=[])
    parser.add_argument("--list", action="store_true", help="print each misspelled name")
    arguments = parser.parse_args()
    recordings = recordings_in(speechner.read_labelled(arguments.reference), arguments.reference, Path())
    references = tagged([joined(item.lines, item.name) for item in recordings])
    others = [line for path in arguments.others for line in speechner.read_labelled(path)]
    for path in arguments.results:
        results = tagged(speechner.read_manifest(path))
        texts = [Utterance(f"other-{rank}", line.transcript) for rank, line in enumerate(others)]
        lines = [*results, *(line.in_language(results[0].language) for line in texts)]
        with tempfile.TemporaryDirectory() as folder:
            archive = Archive(Path(folder) / "archive.db", create=True)
            list(archive.add_all(Incoming(line.id, [line], path, line.id) for line in lines))
            outcome = measure(references, results, archive, arguments.list)
            print(f"{path.name}, among {archive.totals().entities} entities: {outcome}")


if __name__ == "__main__":
    main()
