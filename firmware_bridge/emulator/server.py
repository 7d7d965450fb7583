"""Serving an emulated device on a TCP socket or a pseudo-terminal."""

import os
import select
import socket
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from firmware_bridge.clock import Clock
from firmware_bridge.emulator.cable import Cable

_IDLE_S = 0.05
_PIECE_BYTES = 512


class _SocketEnd:
    """Takes one client at a time, as a serial device server does."""

    def __init__(self, url: str) -> None:
        address = urlsplit(url)
        if address.scheme != "socket" or not address.hostname or address.port is None:
            raise ValueError("give pty or socket://HOST:PORT")
        self._listener = socket.create_server((address.hostname, address.port))
        self._client: socket.socket | None = None
        self.port = self.pattern = f"socket://{address.hostname}:{self._listener.getsockname()[1]}"

    def receive(self, timeout_s: float) -> bytes | None:
        """None announces a new client."""
        ready = select.select([self._listener, *filter(None, [self._client])], [], [], timeout_s)[0]
        if self._client and self._client in ready:
            with suppress(OSError):
                if data := self._client.recv(1 << 16):
                    return data
            self.unplug()
        if self._listener in ready:
            client = self._listener.accept()[0]
            if not self._client:
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                client.settimeout(1.0)
                self._client = client
                return None
            client.close()
        return b""

    def send(self, data: bytes) -> None:
        if self._client:
            with suppress(OSError):
                self._client.sendall(data)

    def plug(self, plugging: int) -> None:
        """The address stays the same."""

    def unplug(self) -> None:
        if self._client:
            self._client.close()
            self._client = None

    def close(self) -> None:
        self.unplug()
        self._listener.close()


class _PtyEnd:
    """A link named unit0, unit1 and so on, in a folder of its own, leads to the terminal."""

    port: str

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="crackwatch-")
        self._ends: tuple[int, ...] = ()
        self.pattern = str(Path(self._folder.name, "unit*"))
        self.plug(0)

    def receive(self, timeout_s: float) -> bytes | None:
        return os.read(self._ends[0], 1 << 16) if select.select(self._ends[:1], [], [], timeout_s)[0] else b""

    def send(self, data: bytes) -> None:
        if self._ends:
            with suppress(BlockingIOError):  # nobody reads, so the buffer overruns
                os.write(self._ends[0], data)

    def plug(self, plugging: int) -> None:
        if sys.platform == "win32":
            raise ValueError("Windows has no pty; give socket://127.0.0.1:PORT")
        import tty

        if not self._ends:
            self._ends = os.openpty()
            tty.setraw(self._ends[1])
            os.set_blocking(self._ends[0], False)
            self.port = self.pattern.replace("unit*", f"unit{plugging}")
            Path(self.port).symlink_to(os.ttyname(self._ends[1]))

    def unplug(self) -> None:
        Path(self.port).unlink(missing_ok=True)
        for end in self._ends:
            os.close(end)
        self._ends = ()

    def close(self) -> None:
        self.unplug()
        self._folder.cleanup()


class Server:
    """Serves `cable` from a thread while it is entered. `port` is `pty` or `socket://HOST:PORT`; port 0 picks one."""

    def __init__(self, cable: Cable, clock: Clock, port: str) -> None:
        self._cable, self._clock = cable, clock
        self._end = _PtyEnd() if port == "pty" else _SocketEnd(port)
        self.port, self.pattern = self._end.port, self._end.pattern
        self.lock = threading.Lock()  # hold it to change the emulator from another thread
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="emulator", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._stopping.set()
        self._thread.join()
        self._end.close()

    def _serve(self) -> None:
        cable, end, now = self._cable, self._end, self._clock.monotonic
        plugging, wait_s = cable.plugging, 0.0
        while not self._stopping.is_set():
            data = end.receive(wait_s)
            with self.lock:
                if not cable.present(now()) or plugging != cable.plugging:
                    end.unplug()
                    plugging, wait_s = cable.plugging, _IDLE_S
                    continue
                end.plug(plugging)
                if data is None:
                    cable.connect(now())
                elif data:
                    cable.send(data, now())
                if due := cable.take(1 << 16, now()):
                    end.send(due)
                next_at = cable.arrival(max(min(cable.queued_bytes, _PIECE_BYTES), 1))
                wait_s = min(max(next_at - now(), 0.0), _IDLE_S)
