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
        running, origins = self.opening + scores[:, 0], []
        staying = torch.arange(scores.shape[2], device=scores.device)
        for index in range(1, scores.shape[1]):
            best, origin = (running[:, None, :] + self.transitions.T).max(dim=2)
            running = torch.where(real[:, index, None], best + scores[:, index], running)
            origins.append(torch.where(real[:, index, None], origin, staying))
        path = [running.argmax(dim=1, keepdim=True)]
        for origin in reversed(origins):
            path.append(origin.gather(1, path[-1]))
        return torch.cat(path[::-1], dim=1)
