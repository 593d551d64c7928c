"""Which optimiser moves which parameter."""

from collections.abc import Mapping

import torch
from torch import nn

from speechner.training.settings import LoopSettings


def optimisers_for(
    network: nn.Module, settings: LoopSettings, slower: Mapping[str, float]
) -> list[torch.optim.Optimizer]:
    """Each group of parameters carries its `share` of the learning rate."""
    recurrent = (layer for layer in network.modules() if isinstance(layer, nn.RNNBase))
    matrices = [
        parameter
        for layer in (recurrent if settings.optimiser == "muon" else ())
        for parameter in layer.parameters()
        if parameter.requires_grad and parameter.ndim == 2
    ]
    for_muon = set(matrices)
    groups: dict[float, list[nn.Parameter]] = {}
    for name, parameter in network.named_parameters():
        if parameter.requires_grad and parameter not in for_muon:
            share = next((share for prefix, share in slower.items() if name.startswith(prefix)), 1.0)
            groups.setdefault(share, []).append(parameter)
    adamw = torch.optim.AdamW(
        [{"params": members, "share": share} for share, members in groups.items()],
        betas=(0.9, 0.98),
        weight_decay=settings.weight_decay,
        fused=True,
    )
    if not matrices:
        return [adamw]
    # Scaled to the size of AdamW's steps, so that one learning rate serves both.
    muon = torch.optim.Muon(
        [{"params": matrices, "share": 1.0}],
        weight_decay=settings.weight_decay,
        adjust_lr_fn="match_rms_adamw",
    )
    return [adamw, muon]
