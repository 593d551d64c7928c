"""A linear-chain CRF over a network's scores, shaped (sentences, words, tags). `real` marks the words."""

import torch
from torch import Tensor, nn


class CrfLayer(nn.Module):
    def __init__(self, tags: int) -> None:
        super().__init__()
        self.opening = nn.Parameter(torch.zeros(tags))
        self.transitions = nn.Parameter(torch.zeros(tags, tags))

    def log_partition(self, scores: Tensor, real: Tensor) -> Tensor:
        """Summed over the sentences. Scaled probabilities make each step one product of matrices."""
        with torch.autocast(scores.device.type, enabled=False):
            peaks = scores.detach().amax(dim=2, keepdim=True)
            weights, moves = (scores - peaks).exp().unbind(1), self.transitions.exp()
            reach, totals = self.opening.exp(), []
            for weight in weights:
                here = reach * weight
                totals.append(here.sum(dim=1, keepdim=True))
                reach = (here / totals[-1]) @ moves
            return (torch.stack(totals, dim=1).log() + peaks)[real].sum()

    def loss(self, scores: Tensor, real: Tensor, tags: Tensor) -> Tensor:
        moves = self.transitions[tags[:, :-1], tags[:, 1:]][real[:, 1:]]
        path = scores.gather(2, tags[..., None])[real].sum() + self.opening[tags[:, 0]].sum() + moves.sum()
        return self.log_partition(scores, real) - path

    def marginals(self, scores: Tensor, real: Tensor) -> Tensor:
        with torch.enable_grad():
            scores = scores.detach().requires_grad_()
            return torch.autograd.grad(self.log_partition(scores, real), scores)[0]

    @torch.no_grad()
    def best_tags(self, scores: Tensor, real: Tensor) -> Tensor:
        reached, lengths = [self.opening + scores[:, 0]], real.sum(dim=1)
        for row in scores.unbind(1)[1:]:
            reached.append((reached[-1][:, :, None] + self.transitions).amax(dim=1) + row)
        # Origins are found on the way back, for the one path alone, which is several times faster.
        path = [reached.pop().argmax(dim=1)]
        while reached:
            onward = self.transitions.T[path[-1]] * (lengths > len(reached))[:, None]
            path.append((reached.pop() + onward).argmax(dim=1))
        return torch.stack(path[::-1], dim=1)

    def best(self, scores: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """The best path, and the marginal probability of each of its tags."""
        tags = self.best_tags(scores, real)
        return tags, self.marginals(scores, real).gather(2, tags[..., None])[..., 0]
