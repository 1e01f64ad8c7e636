"""The noise meter's network. core/meter is the same in C. Channels are the last axis."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from train import weights
from train.core import BLOCK_FEATURES, FINEST_FEATURES
from train.targets import LEVELS

CELL_CHANNELS, BLOCK_CHANNELS, LOCAL_CHANNELS, PICTURE_CHANNELS = 64, 16, 32, 96
# Cells vote on the picture in two ballots, and in a third for their own tone.
BALLOTS, VOTE_CHANNELS, TONES, TONE_CHANNELS = 2, 32, 8, 8
LEAST_TURNOUT = 1e-3
# Outputs are logarithms of variances, in this unit and from this origin.
LOG_UNIT, LOG_ORIGIN = 3, -9
LEAST_LIFT, MOST_LIFT = (0, 0.03), (0.06, 0.3)
# The policy moves a standard deviation by at most this, in its logarithm.
MOST_PICTURE_POLICY, MOST_LOCAL_POLICY = 0.7, 0.45

relu = functional.relu


class Verdict(NamedTuple):
    variance: Tensor  # logarithms for each block: luma's and chroma's, at each scale
    contrast: Tensor  # detail against noise; only training uses it, to inform the policy
    shapes: Tensor  # logarithms of the spectra
    tilt: Tensor
    clipped_sigma: Tensor
    lift: Tensor  # of the tones: its height, and the tone where it is highest
    local: Tensor  # what the policy sees of each block
    picture: Tensor  # and of the picture


def on_planes(values: Tensor, operation: nn.Module) -> Tensor:
    result: Tensor = operation(values.permute(0, 3, 1, 2))
    return result.permute(0, 2, 3, 1)


def pool_squares(values: Tensor) -> list[Tensor]:
    return [on_planes(values, nn.AvgPool2d(2)), on_planes(values, nn.MaxPool2d(2))]


def tone_shares(brightness: Tensor) -> Tensor:
    """Divides each place between the two nearest tones, which lie closer in the shadows."""
    place = brightness.clamp(0, 1).sqrt() * (TONES - 1)
    return relu(1 - (place - torch.arange(TONES)).abs())


class Policy(nn.Module):
    """How much firmer than the noise's standard deviation the thresholds should be."""

    def __init__(self) -> None:
        super().__init__()
        self.picture_in = nn.Linear(PICTURE_CHANNELS, 48)
        self.picture_out = nn.Linear(48, 6)
        self.local_in = nn.Linear(2 * LOCAL_CHANNELS, 16)
        self.local_out = nn.Linear(16, 2)
        for layer in (self.picture_out, self.local_out):
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)

    def forward(self, picture: Tensor, local: Tensor) -> tuple[Tensor, Tensor]:
        """Logarithms: for luma and chroma in three bands, and for luma and chroma in each block."""
        bands = self.picture_out(relu(self.picture_in(picture))).unflatten(1, (2, 3))
        places = self.local_out(relu(self.local_in(local)))
        return MOST_PICTURE_POLICY * bands.tanh(), MOST_LOCAL_POLICY * places.tanh()


class Meter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.block_in = nn.Linear(FINEST_FEATURES, 48)
        self.block_hidden = nn.Linear(48, 32)
        self.block_out = nn.Linear(32, BLOCK_CHANNELS)
        self.quad_in = nn.Linear(2 * 32 + BLOCK_FEATURES, 64)
        self.quad_out = nn.Linear(64, 48)
        self.cell = nn.Linear(2 * 48 + BLOCK_FEATURES, CELL_CHANNELS)

        self.near_in = nn.Conv2d(CELL_CHANNELS, 32, 3)
        self.near_out = nn.Linear(32, CELL_CHANNELS)
        self.far_in = nn.Conv2d(CELL_CHANNELS, 32, 3)
        self.far_out = nn.Linear(32, CELL_CHANNELS)

        self.votes = nn.Linear(CELL_CHANNELS, BALLOTS * (VOTE_CHANNELS + 1) + TONE_CHANNELS + 1)
        self.picture = nn.Linear(BALLOTS * (VOTE_CHANNELS + 1), PICTURE_CHANNELS)
        self.picture_hidden = nn.Linear(PICTURE_CHANNELS, PICTURE_CHANNELS)
        self.picture_out = nn.Linear(PICTURE_CHANNELS, 40)
        self.spectra = nn.Linear(40, LEVELS * 3 * 64 + 5)
        self.context = nn.Linear(PICTURE_CHANNELS, CELL_CHANNELS)

        self.judge_in = nn.Linear(CELL_CHANNELS, CELL_CHANNELS)
        self.judge_out = nn.Linear(CELL_CHANNELS, LOCAL_CHANNELS)
        self.local = nn.Conv2d(BLOCK_CHANNELS, LOCAL_CHANNELS, 3)
        self.tone = nn.Linear(TONE_CHANNELS + 1, LOCAL_CHANNELS)
        self.local_hidden = nn.Linear(LOCAL_CHANNELS, LOCAL_CHANNELS)
        self.variance = nn.Linear(2 * LOCAL_CHANNELS, 2 * LEVELS)

        self.policy = Policy()
        self.contrast = nn.Linear(2 * LOCAL_CHANNELS, 2 * LEVELS)
        for layer in (self.block_in, self.block_hidden, self.quad_in, self.quad_out, self.cell):
            nn.init.kaiming_normal_(layer.weight)
        nn.init.constant_(self.spectra.bias[-2], -3)

    def shipped_layers(self) -> list[weights.Layer]:
        """In the order of core/meter/layers.h."""
        layers = [each for each in self.modules() if isinstance(each, weights.Layer)]
        return [layer for layer in layers if layer is not self.contrast]

    def describe(self, finest: Tensor, middle: Tensor, coarsest: Tensor) -> tuple[Tensor, Tensor]:
        blocks = relu(self.block_hidden(relu(self.block_in(finest))))
        quads = relu(self.quad_in(torch.cat([*pool_squares(blocks), middle], -1)))
        quads = relu(self.quad_out(quads))
        cells = relu(self.cell(torch.cat([*pool_squares(quads), coarsest], -1)))
        return self.block_out(blocks), cells

    def look_around(self, cells: Tensor) -> Tensor:
        cells = on_planes(cells, nn.ReplicationPad2d(2))
        for first, second in ((self.near_in, self.near_out), (self.far_in, self.far_out)):
            cells = cells[:, 1:-1, 1:-1] + second(relu(on_planes(cells, first)))
        return cells

    def pool(self, cells: Tensor, brightness: Tensor) -> tuple[Tensor, Tensor]:
        """The picture's channels, and the sums for each tone. A cell weighs its own votes."""
        votes = self.votes(cells).flatten(1, 2)
        ballots = votes[..., : -TONE_CHANNELS - 1].unflatten(2, (BALLOTS, -1))
        weight = ballots[..., -1:].sigmoid()
        turnout = weight.mean(1) + LEAST_TURNOUT
        tally = torch.cat([(weight * ballots[..., :-1]).mean(1) / turnout, turnout.log() / 3], -1)
        picture = relu(self.picture(tally.flatten(1)))
        picture = picture + relu(self.picture_hidden(picture))

        weight = votes[..., -1:].sigmoid()
        weighted = torch.cat([weight * votes[..., -TONE_CHANNELS - 1 : -1], weight], -1)
        shares = tone_shares(on_planes(brightness, nn.AvgPool2d(4))).flatten(1, 2)
        return picture, shares.transpose(1, 2) @ weighted / votes.shape[1]

    def forward(
        self, finest: Tensor, middle: Tensor, coarsest: Tensor, brightness: Tensor
    ) -> Verdict:
        blocks, cells = self.describe(finest, middle, coarsest)
        cells = self.look_around(cells)
        with torch.autocast("cpu", enabled=False):
            picture, tones = self.pool(cells.float(), brightness)
            whole = self.spectra(self.picture_out(picture))

        judged = relu(self.judge_in(cells) + self.context(picture)[:, None, None])
        spread = on_planes(self.judge_out(judged), nn.Upsample(scale_factor=4, mode="bilinear"))
        sums = (tone_shares(brightness).flatten(1, 2) @ tones).unflatten(1, blocks.shape[1:3])
        turnout = sums[..., -1:] + LEAST_TURNOUT
        tone = torch.cat([sums[..., :-1] / turnout, turnout.log() / 3], -1)
        near = on_planes(on_planes(blocks, nn.ReplicationPad2d(1)), self.local)
        first = relu(spread + near + self.tone(tone))
        local = torch.cat([first, relu(self.local_hidden(first))], -1)

        with torch.autocast("cpu", enabled=False):
            variance = LOG_UNIT * self.variance(local.float()) + LOG_ORIGIN
        return Verdict(
            variance=variance,
            contrast=self.contrast(local).float(),
            shapes=whole[:, :-5].unflatten(1, (LEVELS, 3, 64)),
            tilt=whole[:, -5],
            clipped_sigma=(whole[:, -4:-2] + LOG_ORIGIN / 2).clamp(max=0).exp(),
            lift=whole[:, -2:].sigmoid() * torch.tensor(MOST_LIFT) + torch.tensor(LEAST_LIFT),
            local=local,
            picture=picture,
        )
