"""A bundle: a folder with a network, its card, the table of expected changes, and waveforms to rehearse with."""

import hashlib
import json
from dataclasses import dataclass
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from zipfile import BadZipFile

import numpy as np
from pydantic import ValidationError

from edge.diagnosis.lamb.card import VERSION, Card
from edge.diagnosis.lamb.network import Network, test_inputs
from edge.diagnosis.lamb.table import SiteTable, tables_from_bytes
from edge.diagnosis.lamb.version1.card import CardV1
from edge.diagnosis.model_files import identity_of, read_model_file
from edge.errors import InputError
from firmware_bridge.burst import Burst
from firmware_bridge.synthetic.builds import Build, load_builds
from firmware_bridge.synthetic.drawing import Drawing

CARD_FILE, NETWORK_FILE, TABLE_FILE = "card.json", "network.onnx", "changes.npz"
REHEARSAL_FILE = "rehearsal.npz"
SOURCE_FILE = "source.npz"  # a few training inputs, which evaluation compares recordings with


@dataclass(frozen=True, slots=True, eq=False)
class Bundle:
    """`identity` changes with anything that can change a verdict."""

    folder: Path
    card: Card | CardV1
    network: Network
    identity: str
    tables: tuple[SiteTable, ...] = ()

    @property
    def name(self) -> str:
        return self.card.name

    @property
    def drawing(self) -> Drawing | None:
        """None for a bundle of version 1."""
        return self.card.drawing if isinstance(self.card, Card) else None

    @property
    def limit_mm(self) -> float:
        """The longest crack that is sized at every site."""
        return self.card.sizing.limit_mm

    def rehearsal(self) -> list[Build]:
        """Builds of the drawing that the model never saw, with all of its paths."""
        file = self.folder / REHEARSAL_FILE
        if self.drawing is None:
            raise InputError(f"model {self.name} is of version 1, and has no waveforms to play. Train it again.")
        try:
            return load_builds(BytesIO(read_model_file(file)))
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise InputError(f"{file}: it is damaged. Copy or train the bundle again.") from error

    def check_fit(self, burst: Burst, path_mm: float | None = None, trained_mm: float | None = None) -> None:
        """Refuse a rig whose excitation or path length is not what the network was trained for."""
        card = self.card
        trained_mm = trained_mm or card.path_mm
        settings = [
            ("burst frequency", burst.frequency_hz / 1e3, card.burst.frequency_hz / 1e3, "kHz", 0.01),
            ("burst length", burst.cycles, card.burst.cycles, "cycles", 0.01),
            ("path length", path_mm or trained_mm, trained_mm, "mm", 0.05),
        ]
        misfits = [
            f"a {what} of {trained:g} {unit}, not {given:g}"
            for what, given, trained, unit, tolerance in settings
            if abs(given / trained - 1) > tolerance
        ]
        if misfits:
            raise InputError(
                f"model {self.name} was trained for {' and '.join(misfits)}. "
                "Change the setting, or train a model for this specimen with crackwatch-train detector."
            )


def load_bundle(name_or_dir: str | Path) -> Bundle:
    """Open a bundle's folder, or a shipped bundle by name, and prove that its network computes what the card says."""
    folder = _find(name_or_dir)
    card, identity = _read_card(folder / CARD_FILE)
    network = Network(_checked(folder / NETWORK_FILE, card.network_sha256), str(folder / NETWORK_FILE))
    outputs = network(test_inputs(*network.input_shape))
    if (
        network.input_shape[1] != card.points
        or np.shape(card.test_outputs) != outputs.shape
        or not np.allclose(outputs, card.test_outputs, rtol=1e-3, atol=1e-3)
    ):
        raise InputError(f"{folder}: the network does not reproduce the card's test vectors. Train the bundle again.")
    if isinstance(card, CardV1):
        return Bundle(folder, card, network, identity)
    tables = tables_from_bytes(_checked(folder / TABLE_FILE, card.table_sha256), card.version)
    sites, paths = len(card.drawing.sites), len(card.drawing.paths)
    if (len(tables), len(card.sizing.limits_mm), tables[0].mean.shape[2], len(card.packets)) != (
        *[sites] * 2,
        *[paths] * 2,
    ):
        raise InputError(f"{folder / CARD_FILE}: its sites and paths are not the table's. Train the bundle again.")
    return Bundle(folder, card, network, identity, tuple(tables))


def check_destination(folder: Path) -> None:
    """Make a bundle's folder, or say why it cannot be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. Give a folder that can be written.") from error


def write_bundle(folder: Path, card: Card, files: dict[str, bytes]) -> Bundle:
    """Write these files, by name, and the card with their checksums."""
    check_destination(folder)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    network, table = (hashlib.sha256(files[name]).hexdigest() for name in (NETWORK_FILE, TABLE_FILE))
    card = card.model_copy(update={"name": folder.resolve().name, "network_sha256": network, "table_sha256": table})
    (folder / CARD_FILE).write_text(card.model_dump_json(indent=1) + "\n", encoding="utf-8")
    return load_bundle(folder)


def _checked(file: Path, sha256: str) -> bytes:
    content = read_model_file(file)
    if hashlib.sha256(content).hexdigest() != sha256:
        raise InputError(f"{file}: its checksum is not the card's. Copy or train the bundle again.")
    return content


def _find(name_or_dir: str | Path) -> Path:
    shipped = {card.parent.name: card.parent for card in Path(str(files("crackwatch_models"))).glob(f"*/{CARD_FILE}")}
    if (Path(name_or_dir) / CARD_FILE).is_file():
        return Path(name_or_dir).resolve()
    if str(name_or_dir) in shipped:
        return shipped[str(name_or_dir)]
    raise InputError(f"model {name_or_dir}: give a folder with a {CARD_FILE}, or one of {', '.join(sorted(shipped))}.")


def _read_card(file: Path) -> tuple[Card | CardV1, str]:
    try:
        fields = json.loads(read_model_file(file))
        version = fields.get("version") if isinstance(fields, dict) else VERSION
        if version not in range(1, VERSION + 1):
            raise InputError(f"{file}: format version {version} is not from 1 to {VERSION}. Upgrade crackwatch.")
        return (CardV1 if version == 1 else Card).model_validate(fields), identity_of(
            fields, ("name", "training", "scores", "adapted_to", "calibrated_on")
        )
    except ValidationError as error:
        places = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise InputError(f"{file}: {places}. Restore the card, or train the bundle again.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: not JSON ({error}). Restore the card, or train the bundle again.") from error
