from speechner.experiments.treebanks import conllu_files


def test_a_treebanks_working_copies_are_not_read_again(tmp_path):
    for name in ("top/train.conllu", "top/not-to-release/a.conllu", "top/not-to-release/split/a.conllu"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert conllu_files({"sequoia-ne": tmp_path}) == [tmp_path / "top/train.conllu"]
