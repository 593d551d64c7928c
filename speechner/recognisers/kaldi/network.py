"""The factorised TDNN, in the configuration language of Kaldi's nnet3."""

from collections.abc import Iterator

from speechner.recognisers.kaldi.features import MEL_BANDS, SUBSAMPLING
from speechner.recognisers.kaldi.settings import NetworkSettings

# The weight of the cross-entropy output, which regularises the chain one.
CROSS_ENTROPY_WEIGHT = 0.1
_INPUT_CONTEXT = 2
_BYPASS = 0.66


def _strides(settings: NetworkSettings) -> list[int]:
    """A layer that looks a whole output frame away is only computed for one input frame in three."""
    return [1, *[SUBSAMPLING] * (settings.layers - 1)]


def context(settings: NetworkSettings) -> int:
    """How many input frames the network sees on each side."""
    return _INPUT_CONTEXT + sum(_strides(settings))


def configuration(settings: NetworkSettings, outputs: int) -> Iterator[str]:
    width, bottleneck = settings.width, settings.bottleneck
    # Kaldi's usual ranks for the natural gradient would cost more than a small layer's own products.
    ranks = f"rank-in={min(20, bottleneck // 4)} rank-out={min(80, bottleneck // 4)}"
    learning = f"max-change=0.75 l2-regularize={settings.weight_decay} {ranks}"

    def activated(name: str) -> Iterator[str]:
        yield from _layer(f"{name}.relu", f"{name}.affine", f"RectifiedLinearComponent dim={width}")
        yield from _layer(f"{name}.norm", f"{name}.relu", f"BatchNormComponent dim={width}")

    yield f"input-node name=input dim={MEL_BANDS}"
    last = "input.norm"
    yield from _layer(last, "input", f"BatchNormComponent dim={MEL_BANDS}")
    if settings.frequency_mask:
        mask = f"dim={MEL_BANDS} specaugment-max-proportion={settings.frequency_mask}"
        yield from _layer("input.mask", last, f"GeneralDropoutComponent {mask}")
        last = "input.mask"
    offsets = ",".join(map(str, range(-_INPUT_CONTEXT, _INPUT_CONTEXT + 1)))
    first = f"TdnnComponent input-dim={MEL_BANDS} output-dim={width} time-offsets={offsets} {learning}"
    yield from _layer("tdnn0.affine", last, first)
    yield from activated("tdnn0")
    last = "tdnn0.norm"
    for rank, stride in enumerate(_strides(settings), 1):
        name = f"tdnn{rank}"
        narrowing = f"input-dim={width} output-dim={bottleneck} use-bias=false orthonormal-constraint=-1"
        widening = f"input-dim={bottleneck} output-dim={width}"
        yield from _layer(
            f"{name}.linear", last, f"TdnnComponent {narrowing} time-offsets=-{stride},0 {learning}"
        )
        yield from _layer(
            f"{name}.affine", f"{name}.linear", f"TdnnComponent {widening} time-offsets=0,{stride} {learning}"
        )
        yield from activated(name)
        yield from _layer(name, f"Sum(Scale({_BYPASS}, {last}), {name}.norm)", f"NoOpComponent dim={width}")
        last = name
    narrowing = f"input-dim={width} output-dim={2 * bottleneck} orthonormal-constraint=-1"
    yield from _layer("last.linear", last, f"LinearComponent {narrowing} {learning}")
    yield from _layer("last.norm", "last.linear", f"BatchNormComponent dim={2 * bottleneck}")
    head = (
        f"NaturalGradientAffineComponent input-dim={2 * bottleneck} output-dim={outputs} param-stddev=0 "
        f"bias-stddev=0 max-change=1.5 l2-regularize={settings.weight_decay / 2} {ranks}"
    )
    yield from _layer("output.affine", "last.norm", head)
    yield "output-node name=output input=output.affine"
    # Its own layer learns as fast as if its loss had a fair weight.
    yield from _layer("xent.affine", "last.norm", f"{head} learning-rate-factor={0.5 / CROSS_ENTROPY_WEIGHT}")
    yield from _layer("xent.softmax", "xent.affine", f"LogSoftmaxComponent dim={outputs}")
    yield "output-node name=output-xent input=xent.softmax"


def _layer(name: str, source: str, component: str) -> Iterator[str]:
    yield f"component name={name} type={component}"
    yield f"component-node name={name} component={name} input={source}"
