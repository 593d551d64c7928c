import pytest
from posteriors import TEXT

from speechner.lm.estimation import estimate
from speechner.lm.words import lm_words


@pytest.fixture(scope="module")
def arpa(tmp_path_factory):
    path = tmp_path_factory.mktemp("lm") / "lm.arpa"
    estimate(map(lm_words, TEXT), 3, path)
    return path
