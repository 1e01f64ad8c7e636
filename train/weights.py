"""Reads and writes the weights files that the core compiles in."""

import struct
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

import numpy as np
import torch
from torch import nn

FOLDER = Path(__file__).parent.parent / "core/network"
# The core works on this many outputs at a time.
RUN = 8

Layer: TypeAlias = nn.Linear | nn.Conv2d


def write(name: str, layers: Iterable[Layer]) -> None:
    with (FOLDER / f"{name}.weights").open("wb") as file:
        for layer in layers:
            assert layer.bias is not None
            spare = -len(layer.weight) % RUN
            weights = np.pad(layer.weight.detach().flatten(1).numpy(), ((0, spare), (0, 0)))
            file.write(struct.pack("<2i", *weights.shape))
            file.write(weights.astype("<f4").tobytes())
            file.write(np.pad(layer.bias.detach().numpy(), (0, spare)).astype("<f4").tobytes())


@torch.no_grad()
def absorb(layer: nn.Linear, mean: torch.Tensor, deviation: torch.Tensor) -> None:
    """Makes a layer take its last inputs as they are, where it took them standardised."""
    weights = layer.weight[:, -len(mean) :]
    weights /= deviation
    layer.bias -= weights @ mean
