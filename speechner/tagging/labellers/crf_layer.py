"""A linear-chain CRF over scores shaped (sentences, words, tags). `mask` is false on padding."""

import torch
from torch import Tensor, nn


class CrfLayer(nn.Module):
    def __init__(self, tags: int) -> None:
        super().__init__()
        self.opening = nn.Parameter(torch.zeros(tags))
        self.transitions = nn.Parameter(torch.zeros(tags, tags))

    def log_partition(self, scores: Tensor, mask: Tensor) -> Tensor:
        """Summed over the sentences. Scaled probabilities make each step one product of matrices."""
        with torch.autocast(scores.device.type, enabled=False):
            peaks = scores.detach().amax(dim=2, keepdim=True)
            weights, moves = (scores - peaks).exp().unbind(1), self.transitions.exp()
            reach, totals = self.opening.exp(), []
            for weight in weights:
                here = reach * weight
                totals.append(here.sum(dim=1, keepdim=True))
                reach = (here / totals[-1]) @ moves
            return (torch.stack(totals, dim=1).log() + peaks)[mask].sum()

    def loss(self, scores: Tensor, mask: Tensor, tags: Tensor) -> Tensor:
        moves = self.transitions[tags[:, :-1], tags[:, 1:]][mask[:, 1:]]
        path = scores.gather(2, tags[..., None])[mask].sum() + self.opening[tags[:, 0]].sum() + moves.sum()
        return self.log_partition(scores, mask) - path

    def marginals(self, scores: Tensor, mask: Tensor) -> Tensor:
        with torch.enable_grad():
            scores = scores.detach().requires_grad_()
            return torch.autograd.grad(self.log_partition(scores, mask), scores)[0]

    @torch.no_grad()
    def best_tags(self, scores: Tensor, mask: Tensor) -> Tensor:
        reached, lengths = [self.opening + scores[:, 0]], mask.sum(dim=1)
        for row in scores.unbind(1)[1:]:
            reached.append((reached[-1][:, :, None] + self.transitions).amax(dim=1) + row)
        # Origins are found on the way back, for the one path alone, which is several times faster.
        path = [reached.pop().argmax(dim=1)]
        while reached:
            onward = self.transitions.T[path[-1]] * (lengths > len(reached))[:, None]
            path.append((reached.pop() + onward).argmax(dim=1))
        return torch.stack(path[::-1], dim=1)

    def best(self, scores: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """The best path, and the marginal probability of each of its tags."""
        tags = self.best_tags(scores, mask)
        return tags, self.marginals(scores, mask).gather(2, tags[..., None])[..., 0]
