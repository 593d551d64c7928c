import pytest

from speechner.errors import UsageError
from speechner.experiments.recipes import run_recipe


@pytest.mark.parametrize("name", ["data/train.jsonl", "shows/mine.wav", "results.md"])
def test_a_new_workdir_that_holds_a_users_file_is_refused(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(UsageError, match="would be overwritten"):
        run_recipe("synthetic", workdir=tmp_path)
    assert (tmp_path / name).read_text() == "mine"


def test_a_mistyped_recogniser_is_refused_before_any_training(tmp_path):
    with pytest.raises(UsageError, match=r"recognisers\.kaldi: .*missing\.ctm does not exist"):
        run_recipe("an4", workdir=tmp_path, settings={"recognisers": {"kaldi": "missing.ctm"}})
    assert not (tmp_path / "stages").exists()
