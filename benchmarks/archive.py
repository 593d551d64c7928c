"""Indexing and searching a large archive of made-up results.

    python benchmarks/archive.py build FILE.db [--hours 1000]
    python benchmarks/archive.py grow FILE.db
    python benchmarks/archive.py search FILE.db
    python benchmarks/archive.py serve FILE.db

`build` prints the cost of each tenth of the archive, which stays level if indexing grows linearly. `search`
times a first page of hits in that file, beside a peer: a plain SQL scan of the same words for the same text.
`grow` adds the same hours to that file and to an empty archive in turn, and takes them out again.
`serve` times the web app's pages in Chromium, and a correction, which it then undoes.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, chain, cycle
from pathlib import Path
from statistics import median

from speechner.annotation.transcript import Entity, Transcript, Word
from speechner.archive.hits import Filters
from speechner.archive.sources import Incoming
from speechner.archive.store import Archive
from speechner.archive.terms import terms_of, word_key
from speechner.corpora.manifest import Utterance, read_manifest, write_manifest
from speechner.languages.french.common_words import COMMON
from speechner.languages.people import listed

WORDS_PER_HOUR = 9000
WORDS_PER_ENTITY = 20
ONSETS = ["", *"b ch d f g j l m n p r s t v br cl gr pl tr".split()]  # noqa: SIM905
NUCLEI = "a e i o ou u an on in ai oi ar er ol".split()  # noqa: SIM905


class Zipf:
    """Draws from a list with a probability that falls as one over the rank."""

    def __init__(self, items: list[str]) -> None:
        self.items, self._weights = items, list(accumulate(1 / (rank + 2) for rank in range(len(items))))

    def draw(self, rng: random.Random, count: int = 1) -> list[str]:
        return rng.choices(self.items, cum_weights=self._weights, k=count)


def invented(count: int, seed: int) -> list[str]:
    rng, words = random.Random(seed), dict[str, None]()
    while len(words) < count:
        words["".join(rng.choice(ONSETS) + rng.choice(NUCLEI) for _ in range(rng.choice((2, 2, 3))))] = None
    return list(words)


VOCABULARY = Zipf(["de", "la", "le", *sorted(filter(str.isalpha, COMMON)), *invented(60_000, 1)])
FIRST_NAMES = [name.title() for name in sorted(listed("MALE_NAMES", "FEMALE_NAMES"))]
SURNAMES = [name.title() for name in invented(30_000, 2)]
PEOPLE = Zipf(
    [f"{FIRST_NAMES[rank % len(FIRST_NAMES)]} {SURNAMES[rank % len(SURNAMES)]}" for rank in range(60_000)]
)
TOWNS = Zipf([name.title() for name in invented(15_000, 3)])


def entity_at(first: int, rng: random.Random) -> tuple[list[str], Entity]:
    kind = rng.random()
    if kind < 0.4:
        tokens = PEOPLE.draw(rng)[0].split()[rng.random() < 0.3 :]
        labels = ("name.first", "name.last")[-len(tokens) :]
        parts = tuple(Entity(label, first + at, first + at + 1) for at, label in enumerate(labels))
        return tokens, Entity("pers.ind", first, first + len(tokens), parts, 0.9)
    if kind < 0.65:
        return TOWNS.draw(rng), Entity("loc.adm.town", first, first + 1, (Entity("name", first, first + 1),))
    if kind < 0.8:
        town = Entity("loc.adm.town", first + 2, first + 3)
        return ["mairie", "de", *TOWNS.draw(rng)], Entity("org.adm", first, first + 3, (town,), 0.9)
    year = str(rng.randint(1900, 2025))
    return ["en", year], Entity("time.date.abs", first, first + 2, value=year)


def one_hour(rank: int, folder: Path) -> Utterance:
    rng, tokens, entities = random.Random(rank), list[str](), []
    while len(tokens) < WORDS_PER_HOUR:
        tokens += VOCABULARY.draw(rng, rng.randint(1, 2 * WORDS_PER_ENTITY - 5))
        said, entity = entity_at(len(tokens), rng)
        tokens += said
        entities.append(entity)
    step, voices = 3600 / len(tokens), [f"speaker{number}" for number in range(1, 5)]
    words = tuple(
        Word(token, at * step, (at + 0.8) * step, rng.random(), speaker=voices[at // 150 % 4])
        for at, token in enumerate(tokens)
    )
    name = f"show-{rank:04d}"
    return Utterance(name, Transcript(words, tuple(entities), "fr"), folder / f"{name}.mp3", duration=3600)


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Elapsed and processor seconds."""
    clock, processor = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - clock, time.process_time() - processor


def build(path: Path, hours: int) -> None:
    if path.exists():
        sys.exit(f"{path} exists already")
    archive, step = Archive(path, create=True), max(1, hours // 10)
    print("hours  elapsed ms/h  processor ms/h     MB")
    for first in range(0, hours, step):
        ranks, spent = range(first, min(hours, first + step)), []
        for start in ranks[::5]:
            lines = [one_hour(rank, archive.folder) for rank in range(start, min(start + 5, ranks.stop))]
            recordings = [Incoming(line.id, [line], archive.folder / f"{line.id}.mp3") for line in lines]
            spent.append(timed(partial(list, archive.add_all(recordings))))
        elapsed, processor = (1000 * sum(column) / len(ranks) for column in zip(*spent, strict=True))
        print(
            f"{ranks.stop:5}  {elapsed:12.0f}  {processor:14.0f}  {path.stat().st_size / 1e6:5.0f}",
            flush=True,
        )
    print(archive.totals())
    with tempfile.TemporaryDirectory() as folder:
        write_manifest(results := Path(folder) / "results.jsonl", [one_hour(0, Path(folder))])
        print(
            f"reading an hour of JSON results adds {1000 * timed(partial(read_manifest, results))[1]:.0f} ms"
        )


def grow(path: Path, repeats: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        archives = {"empty": Archive(Path(folder) / "empty.db", create=True), "full": Archive(path)}
        spent = dict.fromkeys(archives, 0.0)
        for first in range(10**6, 10**6 + 5 * repeats, 5):
            lines = [one_hour(rank, Path(folder)) for rank in range(first, first + 5)]
            recordings = [Incoming(line.id, [line], Path(folder) / f"{line.id}.mp3") for line in lines]
            # This fills the caches of words and sounds, which would otherwise favour the second archive.
            for line in lines:
                terms_of(line.transcript)
            for name, archive in archives.items():
                spent[name] += timed(partial(list, archive.add_all(recordings)))[1]
                for line in lines:
                    archive.remove(line.id)
    for name, seconds in spent.items():
        print(f"adding an hour to the {name} archive: {200 * seconds / repeats:.0f} processor ms")


def searches() -> Iterator[tuple[str, str, Filters]]:
    common, rare = PEOPLE.items[0], PEOPLE.items[3000]
    yield "the commonest person", common, Filters()
    yield "a rare person", rare, Filters()
    yield "the same, misspelled", rare + "ll", Filters()
    yield "a rare surname, misspelled", rare.split()[1] + "ll", Filters()
    yield "a name that is absent", "Wolfgang Zimmermann", Filters()
    yield "the commonest word", "de", Filters()
    yield "a rare word", VOCABULARY.items[50_000], Filters()
    yield "a phrase of common words", "de la le de", Filters()
    yield "a word, by type and speaker", "mairie", Filters(["org"], ["speaker2"])
    yield "a word, in one recording", "la", Filters(recordings=["show-0007"])
    yield "the dates of one year", "", Filters(date="1998")
    yield "a town, close to a date", TOWNS.items[0], Filters(date="1998")


def scan(archive: Archive, query: str) -> None:
    text = " ".join(word_key(token, "fr") for token in query.split())
    with archive.transaction() as database:
        database.execute("SELECT count(*) FROM passages WHERE instr(keys, ?)", [text]).fetchone()


def search(path: Path, repeats: int) -> None:
    archive = Archive(path)
    print(archive.totals(), f"{path.stat().st_size / 1e6:.0f} MB\n")

    def report(title: str, work: Callable[[], list[object]], peer: Callable[[], None] | None = None) -> None:
        runs = [timed(work) for _ in range(repeats)]
        elapsed, processor = (1000 * median(column) for column in zip(*runs, strict=True))
        beside = f"{1000 * timed(peer)[1]:7.0f}" if peer else ""
        print(f"{title:32}{len(work()):5}{1000 * runs[0][0]:10.0f}{elapsed:11.0f}{processor:14.0f}  {beside}")

    print(f"{'':32}lines  first ms  median ms  processor ms  scan ms")
    for title, query, filters in searches():
        report(
            title, partial(archive.search, query, filters), partial(scan, archive, query) if query else None
        )
    report("most mentioned", archive.most_mentioned)
    report("most mentioned by a speaker", partial(archive.most_mentioned, Filters(speakers=["speaker2"])))
    report("a page of recordings", archive.recordings)
    report("one recording of an hour", lambda: [archive.get("show-0000")])
    command = [sys.executable, "-m", "speechner", "search", str(path), PEOPLE.items[3000]]
    runs = [timed(partial(subprocess.run, command, check=True, capture_output=True)) for _ in range(repeats)]
    print(f"\nthe whole command, Python's start included: {1000 * median(run[0] for run in runs):.0f} ms")


def serve(path: Path, repeats: int) -> None:
    from playwright.sync_api import sync_playwright

    def report(title: str, work: Callable[[], object]) -> None:
        runs = []
        for _ in range(repeats):
            before = spent()
            elapsed = timed(work)[0]
            runs.append([elapsed, *(now - then for now, then in zip(spent(), before, strict=True))])
        figures = [*runs[0], *map(median, zip(*runs, strict=True))]
        print(f"{title:40}" + "".join(f"{1000 * figure:9.0f}" for figure in figures))

    def spent() -> tuple[float, float]:
        """The processor seconds of the server, on Linux, and of the browser."""
        ticks = Path(f"/proc/{server.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        processes = devtools.send("SystemInfo.getProcessInfo")["processInfo"]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), sum(item["cpuTime"] for item in processes)

    def correct() -> None:
        revision = int(page.locator("#text").get_attribute("data-revision") or 0)
        page.keyboard.press(next(keys))
        page.wait_for_selector(f'#text[data-revision="{revision + 1}"]:not([aria-busy])', state="attached")

    keys = chain(["Delete"], cycle(["Control+z", "Control+y"]))
    command = [sys.executable, "-m", "speechner", "-q", "serve", str(path), "--port", "0"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, devtools = browser.new_page(), browser.new_browser_cdp_session()
        page.set_default_timeout(0)
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = server.stdout.readline().strip() if server.stdout else ""
                print(
                    f"the server prints its address after {1000 * (time.perf_counter() - started):.0f} ms\n"
                )
                print(f"{'ms: the first time, then the median':40}" + "  elapsed   server  browser" * 2)
                report("the first page", partial(page.goto, address))
                report(
                    "the same, with who is mentioned most",
                    lambda: (page.goto(address), page.wait_for_selector("#most-mentioned .chip")),
                )
                report("a page of hits", partial(page.goto, f"{address}search?q={PEOPLE.items[0]}"))
                report("a recording of an hour", partial(page.goto, f"{address}recordings/show-0000"))
                page.keyboard.press("n")
                report("a correction in it, or its undoing", correct)
                if repeats % 2:
                    correct()
            finally:
                server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["build", "grow", "search", "serve"])
    parser.add_argument("archive", type=Path)
    parser.add_argument("--hours", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.job == "build":
        build(arguments.archive, arguments.hours)
    else:
        jobs = {"grow": grow, "search": search, "serve": serve}
        jobs[arguments.job](arguments.archive, arguments.repeats)
