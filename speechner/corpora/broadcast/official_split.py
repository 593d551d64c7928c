"""Which shows of ETAPE are for training, dev and test."""

from collections.abc import Mapping
from pathlib import Path

from speechner.corpora.broadcast.layout import ShowFiles, show_key
from speechner.errors import SpeechnerError

_RADIO = "EST2BC_FRE_FR_{}_FINTER_DEBATE"
_HELD_OUT = {
    "dev": {
        "BFMTV_BFMStory_{}": "2011-03-17_175900",
        "LCP_CaVousRegarde_{}": "2011-02-17_204700",
        "LCP_EntreLesLignes_{}": "2011-03-18_192900 2011-03-25_192900",
        "LCP_PileEtFace_{}": "2011-03-17_192900",
        "LCP_TopQuestions_{}": "2011-03-23_213900 2011-04-05_213900",
        "TV8_LaPlaceDuVillage_{}": "2011-03-14_172834 2011-03-21_201334",
        _RADIO: "20100205_1000 20100221_2000 20101015_0910 20101018_2152 20101020_2152 20101021_2152",
    },
    "test": {
        "BFMTV_BFMStory_{}": "2011-05-31_175900",
        "LCP_CaVousRegarde_{}": "2011-05-12_235900",
        "LCP_EntreLesLignes_{}": "2011-05-06_192800 2011-05-13_192800",
        "LCP_PileEtFace_{}": "2011-05-26_192800",
        "LCP_TopQuestions_{}": "2011-05-18_000400 2011-05-25_213800",
        "TV8_LaPlaceDuVillage_{}": "2011-05-03_201300 2011-05-12_172800",
        _RADIO: "20100208_1000 20100208_1750 20101007_2152 20101014_2152 20101018_0910 20101024_2004",
    },
}
OFFICIAL_SPLITS = {
    show_key(pattern.format(date)): split
    for split, programmes in _HELD_OUT.items()
    for pattern, dates in programmes.items()
    for date in dates.split()
}


def split_shows(shows: Mapping[str, ShowFiles], folder: Path) -> dict[str, list[ShowFiles]]:
    """By the official lists, else by the name of a show's folder. Any other show is for training."""
    splits: dict[str, list[ShowFiles]] = {"train": [], "dev": [], "test": []}
    for key, show in shows.items():
        named = next((split for split in ("test", "dev") if split in show.splits), "train")
        splits[OFFICIAL_SPLITS.get(key, named)].append(show)
    if missing := [split for split, found in splits.items() if not found]:
        raise SpeechnerError(
            f"{folder} has {len(shows)} shows with a .trs, .stm or .ne file, "
            f"and none for {' or '.join(missing)}: "
            "give ETAPE with its own file names, or put the shows in folders named train, dev and test"
        )
    return splits
