"""The order in which a plate's nodes are eliminated: nested dissection, with repeated blocks listed once."""

from dataclasses import dataclass
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from training.simulation.elements import TERMS, Elements, Indices
from training.simulation.mesh import Points

_LEAF_ELEMENTS = 4


@dataclass(frozen=True, slots=True, eq=False)
class Front:
    """A dense block of `size` nodes, whose first `eliminated` touch nothing outside it.

    It is built from `operators` (size * size, TERMS), or from `children`: earlier fronts, each with the places that
    its remaining nodes take in this one.
    """

    size: int
    eliminated: int
    operators: NDArray[np.float32] | None
    children: tuple[tuple[int, Indices], ...]


class Part(NamedTuple):
    """A region of the plate: its front, that front's nodes, and the regions that it was joined from."""

    front: int
    eliminated: Indices
    remaining: Indices
    touches: Indices  # how many of the region's elements touch each remaining node
    children: tuple["Part", ...]


class Dissection:
    """Eliminates every node but the cracks' jumps and the discs. `fronts` are in order of use; the last is `root`'s."""

    def __init__(self, elements: Elements, pitch: Points) -> None:
        self.fronts: list[Front] = []
        self._known: dict[bytes, int] = {}
        self._elements = elements
        self._touches = np.bincount(elements.nodes[elements.nodes >= 0], minlength=elements.count)
        self._touches[elements.first_jump :] = -1

        mesh = elements.basis.mesh
        cells = (mesh.p.T[mesh.t].mean(axis=0) - mesh.p.min(axis=1)) / pitch + 0.01
        # The jumps stay to the end, so the strip that holds them is joined last.
        cracked = cells[(elements.jumps >= 0).any(axis=1), 0]
        low, high = (np.floor(cracked.min()), np.ceil(cracked.max())) if len(cracked) else (0, 0)
        left, right = cells[:, 0] < low, cells[:, 0] >= high
        cells[:, 0] = np.select([left, right], [low - cells[:, 0], cells[:, 0] - high], cells[:, 0] - low)
        self._cells = (cells * 4096).astype(np.int64)
        self.root, *others = (self._split(np.flatnonzero(r)) for r in (~left & ~right, left, right) if r.any())
        for other in others:
            self.root = self._join(self.root, other)

    def _split(self, members: Indices) -> Part:
        cells = self._cells[members]
        bits = [int(differing).bit_length() for differing in np.bitwise_or.reduce(cells ^ cells[0])]
        if len(members) <= _LEAF_ELEMENTS or not any(bits):
            return self._leaf(members)
        upper = (cells[:, np.argmax(bits)] >> max(bits) - 1) % 2 == 1
        return self._join(self._split(members[~upper]), self._split(members[upper]))

    def _leaf(self, members: Indices) -> Part:
        nodes, operators = self._elements.block(members)
        touches = (self._elements.nodes[members].reshape(-1, 1) == nodes).sum(axis=0)
        order, eliminated = self._inner_first(nodes, touches)
        operators = operators.reshape(TERMS, -1).T[(order[:, None] * len(nodes) + order).ravel()]
        front = self._listed(Front(len(nodes), eliminated, operators, ()), self._shape(members, nodes[order]))
        return Part(front, nodes[order[:eliminated]], nodes[order[eliminated:]], touches[order[eliminated:]], ())

    def _shape(self, members: Indices, nodes: Indices) -> bytes:
        """What decides a leaf's operators, wherever on the plate it lies."""
        elements = self._elements
        if (nodes >= elements.first_jump).any():
            return members.tobytes()
        own = elements.nodes[members]
        places = elements.basis.doflocs.T[elements.basis.element_dofs.T[members]]
        offsets = np.round((places - places.min(axis=(0, 1))) * 1e5 + 0.123).astype(np.int64)
        numbers = np.where(own < 0, -1, (own[..., None] == nodes).argmax(axis=2))
        on_side = elements.operators[members, 9].diagonal(axis1=1, axis2=2) > 1e-9
        rows = np.dstack([offsets, numbers, on_side]).tolist()
        return repr(sorted(sorted(element) for element in rows)).encode()

    def _join(self, first: Part, second: Part) -> Part:
        nodes, places = np.unique(np.concatenate([first.remaining, second.remaining]), return_inverse=True)
        touches = np.bincount(places, np.concatenate([first.touches, second.touches])).astype(np.intp)
        order, eliminated = self._inner_first(nodes, touches)
        places = np.argsort(order)[places]
        children = tuple(zip((first.front, second.front), np.split(places, [len(first.remaining)]), strict=True))
        key = np.append(places, [first.front, second.front]).tobytes()
        front = self._listed(Front(len(nodes), eliminated, None, children), key)
        inner, outer = order[:eliminated], order[eliminated:]
        return Part(front, nodes[inner], nodes[outer], touches[outer], (first, second))

    def _inner_first(self, nodes: Indices, touches: Indices) -> tuple[Indices, int]:
        outer = touches != self._touches[nodes]
        return np.argsort(outer, kind="stable"), int((~outer).sum())

    def _listed(self, front: Front, key: bytes) -> int:
        number = self._known.setdefault(blake2b(b"%d " % front.eliminated + key).digest(), len(self.fronts))
        if number == len(self.fronts):
            self.fronts.append(front)
        return number
