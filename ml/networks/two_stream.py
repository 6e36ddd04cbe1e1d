"""The two streams and their fusion, then the Bi-LSTM."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

from ml.networks.backbones import Backbone, Condition
from ml.settings.two_stream import TwoStreamSettings

FLOW_SCALE = 2.5 / 127  # gives the fastest flow the size of the brightest standardised pixel
MID_FUSIONS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "sum": torch.add,
    "max": torch.maximum,
    "mean": lambda rgb, flow: (rgb + flow) / 2,
}


def blocks(flow: Tensor, stack: int, stride: int) -> Tensor:
    """From segments x fields x H x W x 2 to segments x blocks x 2L x H x W, with x and y alternating (equation 1)."""
    return flow.unfold(1, stack, stride).permute(0, 1, 5, 4, 2, 3).flatten(2, 3)


def flow_filters(colour: Tensor, stack: int) -> Tensor:
    """A first layer for 2L channels, from one for three.

    The red filters see the block's mean flow in x, the blue ones that in y, and the green ones how it speeds up.
    Averaging the three filters, as TSN does before it fine-tunes, would leave a frozen network with only x + y.
    """
    red, green, blue = colour.detach().unsqueeze(2).unbind(1)
    ramp = torch.linspace(-1, 1, stack).view(-1, 1, 1)
    return torch.stack([red + ramp * green, blue + ramp * green], 2).flatten(1, 2) / stack


def _with_inputs(backbone: Backbone, stack: int, colour: bool) -> Backbone:
    first = backbone.first
    first.weight = nn.Parameter(torch.cat([first.weight.detach()] * colour + [flow_filters(first.weight, stack)], 1))
    first.in_channels = first.weight.shape[1]
    return backbone


class Streams(nn.Module):
    """From each segment's frame and flow fields to sequences of vectors, in order of time."""

    def __init__(self, settings: TwoStreamSettings) -> None:
        super().__init__()
        self._settings, fusion = settings, settings.fusion
        if fusion != "flow":
            self.rgb = Backbone(settings.backbone, settings.pretrained)
        if fusion == "early":
            _with_inputs(self.rgb, settings.stack, colour=True)
        elif fusion != "rgb":
            name = settings.backbone if fusion == "mid" else settings.flow_backbone
            self.flow = _with_inputs(Backbone(name, settings.pretrained), settings.stack, colour=False)
        if fusion == "mid":
            del self.flow.upper  # one tower goes on from the fused map
        names = ["rgb", "flow"] if fusion == "late" else [fusion]
        self.widths = {name: (self.flow if name == "flow" else self.rgb).width for name in names}

    def forward(self, window: Mapping[str, Tensor]) -> dict[str, Tensor]:
        settings, found = self._settings, {}
        if "rgb" in window:
            rgb = self.rgb.pixels(window["rgb"].flatten(0, 1))
        if "flow" in window:
            each = blocks(window["flow"].flatten(0, 1), settings.stack, settings.block_stride)
            flow, count = each.flatten(0, 1) * FLOW_SCALE, each.shape[1]
        if settings.fusion in ("early", "mid"):
            flow = interpolate(flow, rgb.shape[2:], mode="bilinear")
        if settings.fusion == "early":
            found["early"] = self.rgb(torch.cat([rgb.repeat_interleave(count, 0), flow], 1))
        if settings.fusion == "mid":
            maps = self.rgb.lower(rgb).repeat_interleave(count, 0), self.flow.lower(flow)
            found["mid"] = self.rgb.pooled(MID_FUSIONS[settings.mid_fusion](*maps))
        if "rgb" in self.widths:
            found["rgb"] = self.rgb(rgb)
        if "flow" in self.widths:
            found["flow"] = self.flow(flow)
        batch = len(next(iter(window.values())))
        return {name: vectors.unflatten(0, (batch, -1)) for name, vectors in found.items()}


class BiLstm(nn.Module):
    """Algorithm 1: the two directions are averaged at each step. The steps' scores then give TSN's consensus."""

    def __init__(self, width: int, labels: int, settings: TwoStreamSettings) -> None:
        super().__init__()
        self.condition = Condition(settings.dropout)
        self.lstm = nn.LSTM(width, settings.hidden, batch_first=True, bidirectional=True)
        self.scores = nn.Linear(settings.hidden, labels)

    def forward(self, sequence: Tensor) -> Tensor:
        forwards, backwards = self.lstm(self.condition(sequence))[0].chunk(2, -1)
        logits: Tensor = self.scores((forwards + backwards) / 2).mean(1)
        return logits


class Classifier(nn.Module):
    """A Bi-LSTM for each sequence. In late fusion there are two, trained apart, whose probabilities are averaged."""

    def __init__(self, widths: Mapping[str, int], labels: int, settings: TwoStreamSettings) -> None:
        super().__init__()
        self._flow_weight = settings.flow_weight
        self.streams = nn.ModuleDict({name: BiLstm(width, labels, settings) for name, width in widths.items()})

    def forward(self, sequences: Mapping[str, Tensor]) -> tuple[Tensor, ...]:
        logits = {name: stream(sequences[name]) for name, stream in self.streams.items()}
        if len(logits) == 1:
            return tuple(logits.values())
        rgb, flow = (logits[name].detach().float().softmax(-1) for name in ("rgb", "flow"))
        return torch.lerp(rgb, flow, self._flow_weight).clamp_min(1e-12).log(), *logits.values()
