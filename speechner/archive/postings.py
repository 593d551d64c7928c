"""Writing a recording's terms to the index, and taking them out again."""

import sqlite3
from collections import Counter

from speechner.archive.database import IN_LIST, listing, storable
from speechner.archive.terms import PASSAGE_WORDS, Name, Referent, Terms, sound_runs

# A passage's number is its recording's number times this, plus its rank in the recording.
PASSAGES_PER_RECORDING = 1 << 20
MAX_WORDS = PASSAGE_WORDS * PASSAGES_PER_RECORDING


def passage_range(recording: int) -> tuple[int, int]:
    """The first and the last number that its passages may have."""
    return recording * PASSAGES_PER_RECORDING, (recording + 1) * PASSAGES_PER_RECORDING - 1


def replace_terms(database: sqlite3.Connection, recording: int, terms: Terms) -> None:
    """Make `terms` all that the index holds about the recording."""
    _replace_passages(database, recording, terms)
    database.execute("DELETE FROM speakers WHERE recording = ?", [recording])
    database.executemany("INSERT INTO speakers VALUES (?, ?)", [(name, recording) for name in terms.speakers])
    old = database.execute("SELECT name, subject FROM mentions WHERE recording = ?", [recording]).fetchall()
    database.execute("DELETE FROM mentions WHERE recording = ?", [recording])
    for subject, count in Counter(row["subject"] for row in old if row["subject"]).items():
        database.execute("UPDATE subjects SET mentions = mentions - ? WHERE number = ?", [count, subject])
        database.execute("DELETE FROM subjects WHERE number = ? AND mentions = 0", [subject])
    names = {it: _name_number(database, it) for it in dict.fromkeys(it.name for it in terms.occurrences)}
    referents = Counter(it.referent for it in terms.occurrences if it.referent)
    subjects = {it: _subject_number(database, it, count) for it, count in referents.items()}
    database.executemany(
        "INSERT INTO mentions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (
                *(recording, node.first, depth, node.stop, storable(node.label), names[name]),
                *(referent and subjects[referent], speaker),
                *(text and storable(text) for text in (node.value, node.unit)),
            )
            for node, depth, name, referent, speaker in terms.occurrences
        ),
    )
    _forget_unused_names(database, {row["name"] for row in old} - set(names.values()))


def _replace_passages(database: sqlite3.Connection, recording: int, terms: Terms) -> None:
    bounds = passage_range(recording)
    own = "FROM passages WHERE number BETWEEN ? AND ?"
    database.execute(
        "INSERT INTO passage_index (passage_index, rowid, keys, voices) "
        f"SELECT 'delete', number, keys, voices {own}",
        bounds,
    )
    database.execute(f"DELETE {own}", bounds)
    database.executemany(
        "INSERT INTO passages VALUES (?, ?, ?, ?)",
        ((number, *passage) for number, passage in enumerate(terms.passages, bounds[0])),
    )
    database.execute(
        f"INSERT INTO passage_index (rowid, keys, voices) SELECT number, keys, voices {own}", bounds
    )


def _name_number(database: sqlite3.Connection, name: Name) -> int:
    known = "SELECT number FROM names WHERE text = ? AND language = ? AND sounds = ? AND keys = ?"
    if row := database.execute(known, name).fetchone():
        return int(row[0])
    added = database.execute("INSERT INTO names (text, language, sounds, keys) VALUES (?, ?, ?, ?)", name)
    number = added.lastrowid or 0
    database.execute("INSERT INTO name_index (rowid, keys) VALUES (?, ?)", [number, name.keys])
    for sound in sound_runs(name.sounds):
        database.execute("INSERT INTO name_sounds VALUES (?, ?, ?)", [name.language, sound, number])
        database.execute("INSERT OR IGNORE INTO sounds VALUES (?, ?, ?)", [name.language, len(sound), sound])
    return number


def _subject_number(database: sqlite3.Connection, referent: Referent, mentions: int) -> int:
    """Also adds `mentions` to its count."""
    known = "SELECT number FROM subjects WHERE label = ? AND key = ? AND given = ? AND sex = ?"
    if row := database.execute(known, referent[:4]).fetchone():
        database.execute("UPDATE subjects SET mentions = mentions + ? WHERE number = ?", [mentions, row[0]])
        return int(row[0])
    added = database.execute("INSERT INTO subjects VALUES (NULL, ?, ?, ?, ?, ?, ?)", [*referent, mentions])
    return added.lastrowid or 0


def _forget_unused_names(database: sqlite3.Connection, numbers: set[int]) -> None:
    unused = f"SELECT * FROM names WHERE number {IN_LIST} AND number NOT IN (SELECT name FROM mentions)"
    for number, keys, sounds, language, _ in database.execute(unused, [listing(numbers)]).fetchall():
        database.execute("DELETE FROM names WHERE number = ?", [number])
        database.execute(
            "INSERT INTO name_index (name_index, rowid, keys) VALUES ('delete', ?, ?)", [number, keys]
        )
        for sound in sound_runs(sounds):
            filed = "FROM name_sounds WHERE language = ? AND sound = ?"
            database.execute(f"DELETE {filed} AND name = ?", [language, sound, number])
            if not database.execute(f"SELECT 1 {filed}", [language, sound]).fetchone():
                database.execute(
                    "DELETE FROM sounds WHERE language = ? AND size = ? AND sound = ?",
                    [language, len(sound), sound],
                )
