"""Finds a peer's best setting with the clean photos in hand, and remembers it."""

import hashlib
import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import TypeVar

from bench.peers.denoisers import Peer, Setting
from bench.photos import Pixels, psnr

Pairs = Sequence[tuple[Pixels, Pixels]]  # noisy, clean
Answer = TypeVar("Answer")

FACTORS = (1.4, 1.12)
LEAST_GAIN = 0.005  # dB


def remembered(folder: Path, question: str, pairs: Pairs, work: Callable[[], Answer]) -> Answer:
    digest = hashlib.sha256(question.encode())
    for noisy, clean in pairs:
        digest.update(noisy.tobytes() + clean.tobytes())
    path = folder / f"{digest.hexdigest()}.json"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(work()))
    answer: Answer = json.loads(path.read_text())
    return answer


def mean_psnr(peer: Peer, setting: Setting, pairs: Pairs) -> float:
    return fmean(psnr(clean, peer.run(noisy, setting)[0]) for noisy, clean in pairs)


def climb(score: Callable[[Setting], float], start: Setting) -> Setting:
    """Scales one number at a time for as long as that helps, in large steps and then small."""
    best = start
    for factor in FACTORS:
        before = None
        while before != best:
            before = best
            for index in range(len(best)):
                for step in (factor, 1 / factor):
                    while True:
                        moved = (*best[:index], round(best[index] * step, 1), *best[index + 1 :])
                        if score(moved) < score(best) + LEAST_GAIN:
                            break
                        best = moved
    return best


def best_setting(peer: Peer, pairs: Pairs, folder: Path, start: Setting | None = None) -> Setting:
    first = start or (peer.colour if pairs[0][0].ndim == 3 else peer.grey)
    score = cache(lambda setting: mean_psnr(peer, setting, pairs))
    return tuple(remembered(folder, f"{peer.name} {first}", pairs, lambda: climb(score, first)))
