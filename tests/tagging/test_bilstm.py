import itertools

import pytest
import torch

from speechner.tagging.labellers.bilstm import BilstmLabeller
from speechner.tagging.labellers.bilstm_settings import BilstmSettings
from speechner.tagging.labellers.crf_layer import CrfLayer
from speechner.tagging.labellers.labeller import Sentence


@pytest.mark.parametrize("seed", range(5))
def test_the_crf_layer_equals_trying_every_path(seed):
    torch.manual_seed(seed)
    layer, scores = CrfLayer(3).requires_grad_(False), 3 * torch.randn(1, 6, 3)
    layer.opening.normal_()
    layer.transitions.normal_()
    mask = (torch.arange(6) < 4)[None]
    paths = torch.tensor(list(itertools.product(range(3), repeat=4)))
    totals = (
        scores[0, range(4), paths].sum(1)
        + layer.opening[paths[:, 0]]
        + layer.transitions[paths[:, :-1], paths[:, 1:]].sum(1)
    )
    best = layer.best_tags(scores, mask)
    assert best[0, :4].tolist() == paths[totals.argmax()].tolist()
    torch.testing.assert_close(
        layer.loss(scores, mask, best), -totals.log_softmax(0).max(), atol=1e-4, rtol=0
    )
    torch.testing.assert_close(
        layer.marginals(scores, mask)[0, 2, 1], totals.softmax(0)[paths[:, 2] == 1].sum()
    )


def test_a_sentence_gets_the_same_tags_alone_or_beside_a_longer_one():
    torch.manual_seed(0)
    inventories = {"tags": ["B-a", "I-a", "O"], "words": ["à"], "characters": list(" Bersté")}
    labeller = BilstmLabeller(inventories, BilstmSettings(width=8))
    short, long = Sentence(("à", "Brest")), Sentence(("anticonstitutionnellement",) * 9)
    (alone,), (beside, empty, _) = labeller.label([short]), labeller.label([short, Sentence(()), long])
    assert beside.tags == alone.tags and beside.probabilities == pytest.approx(alone.probabilities, abs=1e-5)
    assert empty.tags == []
