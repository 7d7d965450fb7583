"""Things that go wrong with a unit and its cable."""

import random
from collections import Counter, deque
from collections.abc import Mapping
from typing import Literal

Fault = Literal["drop", "corrupt", "delay", "repeat", "junk", "reboot", "vanish", "swap"]
USUAL_MIX: Mapping[Fault, float] = {
    "drop": 10,
    "corrupt": 10,
    "delay": 10,
    "repeat": 10,
    "junk": 10,
    "reboot": 1,
    "vanish": 1,
    "swap": 1,
}


class Faults:
    """Strikes a share `rate` of the transmissions, in either direction. Faults put in `planned` come first."""

    def __init__(self, seed: int = 0, rate: float = 0.0, mix: Mapping[Fault, float] = USUAL_MIX) -> None:
        self.rate, self._mix = rate, mix
        self.rng = random.Random(seed)
        self.planned: deque[Fault | None] = deque()
        self.injected: Counter[Fault] = Counter()

    def draw(self) -> Fault | None:
        fault = None
        if self.planned:
            fault = self.planned.popleft()
        elif self.rate and self.rng.random() < self.rate:
            (fault,) = self.rng.choices(list(self._mix), list(self._mix.values()))
        if fault:
            self.injected[fault] += 1
        return fault

    def damage(self, fault: Fault | None, data: bytes, earlier: bytes) -> bytes:
        """What arrives of `data`. `earlier` is a transmission that went the same way before."""
        rng = self.rng
        if fault not in ("drop", "corrupt", "repeat", "junk"):
            return data
        start = rng.randrange(len(data))
        end = min(start + rng.choice([1, 1, 4, 64, len(data)]), len(data))
        if fault == "drop":
            return data[:start] + data[end:] if rng.random() < 0.7 else b""
        if fault == "corrupt":
            return data[:start] + bytes(byte ^ rng.randint(1, 255) for byte in data[start:end]) + data[end:]
        if fault == "repeat":
            return rng.choice([data + data, earlier + data, data + earlier, data[:end] + data[start:]])
        return rng.randbytes(rng.randint(1, 300)) + data
