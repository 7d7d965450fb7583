"""The line between a host and an emulated device: its pace and its faults, without I/O."""

import math
from collections import deque
from typing import Protocol

from firmware_bridge.clock import Clock
from firmware_bridge.emulator.faults import Fault, Faults
from firmware_bridge.errors import UnitLost
from firmware_bridge.link import READ_S, wire_s


class Device(Protocol):
    busy_until: float

    def connected(self, now: float) -> None: ...

    def receive(self, data: bytes, now: float) -> bytes: ...

    def reboot(self, now: float) -> bytes: ...


class Cable:
    """`plugging` counts the times that the port has gone away; each time it returns under another name."""

    def __init__(self, device: Device, baud: int, faults: Faults | None = None, stranger: Device | None = None) -> None:
        self.device, self.faults = device, faults or Faults()
        self.reboots_on_open = False
        self.plugging = self.carried_bytes = 0
        self._stranger = stranger
        self._byte_s = wire_s(1, baud)
        self._replies: deque[tuple[float, bytes]] = deque()  # each with the time at which it starts to arrive
        self._request_end = self._absent_until = self._stranger_until = -math.inf
        self._earlier = [b"", b""]
        self._swapped = False

    def present(self, now: float) -> bool:
        if self._swapped and now >= self._stranger_until:
            self.vanish(self._stranger_until, 1.0)
        return now >= self._absent_until

    def vanish(self, now: float, for_s: float) -> None:
        self.plugging += 1
        self._absent_until, self._swapped = now + for_s, False
        self._replies.clear()

    def swap(self, now: float, for_s: float) -> None:
        """Put another unit on the port for a time."""
        self.vanish(now, 0.5)
        self._swapped, self._stranger_until = self._stranger is not None, now + 0.5 + for_s

    def connect(self, now: float) -> None:
        self._replies.clear()
        self._plugged.connected(now)
        if self.reboots_on_open:
            self._queue(now, self._plugged.reboot(now))

    def send(self, data: bytes, now: float) -> None:
        plugging = self.plugging
        self.carried_bytes += len(data)
        data, delay_s = self._strike(self.faults.draw(), data, 0, now)
        self._request_end = max(now + delay_s, self._request_end) + len(data) * self._byte_s
        if plugging == self.plugging and (reply := self._plugged.receive(data, self._request_end)):
            self.carried_bytes += len(reply)
            start = max(self._request_end, self._plugged.busy_until)
            reply, delay_s = self._strike(self.faults.draw(), reply, 1, start)
            if plugging == self.plugging:
                self._queue(start + delay_s, reply)

    def arrival(self, size: int) -> float:
        """When `size` more bytes will have reached the host."""
        for start, data in self._replies:
            if size <= len(data):
                return start + size * self._byte_s
            size -= len(data)
        return math.inf

    @property
    def queued_bytes(self) -> int:
        return sum(len(data) for _, data in self._replies)

    def take(self, size: int, now: float) -> bytes:
        taken = b""
        while self._replies and len(taken) < size:
            start, data = self._replies[0]
            count = min(size - len(taken), max(int((now - start) / self._byte_s + 0.01), 0))
            taken += data[:count]
            if count < len(data):
                self._replies[0] = (start + count * self._byte_s, data[count:])
                break
            self._replies.popleft()
        return taken

    @property
    def _plugged(self) -> Device:
        return self._stranger if self._swapped and self._stranger else self.device

    def _queue(self, start: float, data: bytes) -> None:
        if self._replies:
            start = max(start, self._replies[-1][0] + len(self._replies[-1][1]) * self._byte_s)
        self._replies.append((start, data))

    def _strike(self, fault: Fault | None, data: bytes, way: int, now: float) -> tuple[bytes, float]:
        earlier, self._earlier[way] = self._earlier[way], data
        rng = self.faults.rng
        if fault == "reboot":
            return data[: rng.randrange(len(data))] + self._plugged.reboot(now) * way, 0.0
        if fault == "vanish":
            self.vanish(now, rng.uniform(1, 10))
        elif fault == "swap":
            self.swap(now, rng.uniform(3, 10))
        return self.faults.damage(fault, data, earlier), rng.uniform(0.05, 3.0) if fault == "delay" else 0.0


class MemoryLink:
    """The host's end of a cable. Waiting for bytes is sleeping on the clock."""

    def __init__(self, cable: Cable, clock: Clock) -> None:
        self.port = "emulated"
        self._cable, self._clock = cable, clock
        self._plugging: int | None = None

    def ports(self) -> list[str]:
        return [f"emulated{self._cable.plugging}"] if self._cable.present(self._clock.monotonic()) else []

    def open(self, port: str) -> None:
        self.port, self._plugging = port, self._cable.plugging
        self._cable.connect(self._clock.monotonic())

    def close(self) -> None:
        self._plugging = None

    def write(self, data: bytes) -> None:
        self._cable.send(data, self._checked_time())

    def read(self, size: int) -> bytes:
        self._clock.sleep(min(self._cable.arrival(size) - self._checked_time(), READ_S))
        return self._cable.take(size, self._clock.monotonic())

    def _checked_time(self) -> float:
        now = self._clock.monotonic()
        if not self._cable.present(now) or self._plugging != self._cable.plugging:
            raise UnitLost(f"{self.port}: the port has gone; check the cable")
        return now
