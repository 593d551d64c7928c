import json

import pytest

import speechner
from speechner.annotation.inline import from_inline
from speechner.corpora.hipe import read_hipe
from speechner.scoring.campaigns.hipe import coarse_f1

HEADER = "TOKEN\tNE-COARSE-LIT\tNE-FINE-LIT\tNE-FINE-COMP\tNE-NESTED\tMISC\n"
ROWS = """la O O O O _
mai B-org B-org.adm O O NoSpaceAfter
¬ I-org I-org.adm O O EndOfLine
rie I-org I-org.adm O O _
de I-org I-org.adm O O _
Brest I-org I-org.adm O B-loc.adm.town _
# O O O O _
Lina I-pers I-pers.ind B-comp.name O _
""".replace(" ", "\t")
TAGGED = (
    "la <org.adm> mairie de <loc.adm.town> Brest </loc.adm.town> </org.adm> # "
    "<pers.ind> <name> Lina </name> </pers.ind>"
)


def test_the_recipe_trains_and_scores_each_tagger(cli, tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("SPEECHNER_CACHE", str(tmp_path / "cache"))
    (tmp_path / "hipe").mkdir()
    for split in ("train", "dev", "test"):
        documents = "".join(f"# document_id = {split}{rank}\n{ROWS}\n" for rank in range(24))
        (tmp_path / f"hipe/HIPE-data-v1.3-{split}-fr.tsv").write_text(HEADER + documents, "utf-8")
    options = [
        "treebanks.rhapsodie=",
        "treebanks.sequoia-ne=",
        f"transformer.encoder={tiny_encoder}",
        "bilstm.width=16",
        "window.embedding=16",
        "window.hidden=16",
    ]
    options += [f"{name}.training.learning_rate=0.02" for name in ("bilstm", "window", "transformer")]
    options += [
        "bilstm.training.batch_words=64",
        "window.training.batch_words=64",
        "transformer.training.batch_subwords=64",
    ]
    cli(
        "recipe",
        "hipe",
        "--corpus",
        tmp_path / "hipe",
        "--workdir",
        tmp_path / "exp",
        *(f"--set={item}" for item in options),
    )
    assert speechner.read_manifest(tmp_path / "exp/data/test.jsonl")[0].tagged == TAGGED
    rows = json.loads((tmp_path / "exp/results.json").read_text())["systems"]
    assert [(row["name"], row["ser"], row["strict_f1"], row["fuzzy_f1"]) for row in rows] == [
        (name, 0, 100, 100)
        for name in ("1pass-crf", "3pass-crf", "3pass-bilstm-crf", "3pass-bi-ejordan", "3pass-transformer")
    ]


def test_a_short_row_is_named(tmp_path):
    (tmp_path / "a.tsv").write_text(HEADER + "Brest\tO\n")
    with pytest.raises(speechner.SpeechnerError, match="line 2: 2 columns"):
        read_hipe(tmp_path / "a.tsv")


def test_a_prediction_uses_up_the_first_entity_that_it_overlaps():
    reference = from_inline("<loc.adm> a </loc.adm> <pers> b </pers> <org> c d </org> <loc> e </loc>")
    found = from_inline("<pers> a b </pers> <org> c </org> d <loc.fac> e </loc.fac>")
    assert coarse_f1([reference], [found]) == pytest.approx({"strict_f1": 200 / 7, "fuzzy_f1": 400 / 7})
