from edge.errors import InputError
from edge.files.captures import read_recording
from edge.files.manifest import read_manifest
from edge.judging.call import Call
from edge.judging.inspection import Inspection, judge, take_baseline
from edge.judging.path_state import PathState
from edge.models.bundle import Bundle, load_bundle
from edge.monitor.actions import parse_action
from edge.monitor.requests import submit
from edge.monitor.runner import run_rigs
from edge.monitor.status import rig_status
from edge.replay.comparison import compare_bundles
from edge.replay.export import export_captures
from edge.replay.keeping import replay_verdicts
from edge.replay.rejudging import rejudge
from edge.replay.stored import Selection, stored_verdicts
from edge.review.report import write_report
from edge.settings.rig import read_settings
from edge.store.records import Verdict
from edge.store.store import open_store
from edge.vibration.estimate import estimate_depth
from edge.vibration.model import load_depth_model
from edge.vibration.ringdown import measure_ringdown
from edge.web.server import serving_store
from firmware_bridge.burst import Burst
from firmware_bridge.capture import Capture
from firmware_bridge.clock import SystemClock
from firmware_bridge.drivers.contract import check_driver
from firmware_bridge.drivers.interface import Driver, Identity, Load, Signals
from firmware_bridge.errors import UnitError, UnitLost, UnitRefused
from firmware_bridge.settings import UnitSettings

__all__ = [
    "Bundle",
    "Burst",
    "Call",
    "Capture",
    "Driver",
    "Identity",
    "InputError",
    "Inspection",
    "Load",
    "PathState",
    "Selection",
    "Signals",
    "SystemClock",
    "UnitError",
    "UnitLost",
    "UnitRefused",
    "UnitSettings",
    "Verdict",
    "check_driver",
    "compare_bundles",
    "estimate_depth",
    "export_captures",
    "judge",
    "load_bundle",
    "load_depth_model",
    "measure_ringdown",
    "open_store",
    "parse_action",
    "read_manifest",
    "read_recording",
    "read_settings",
    "rejudge",
    "replay_verdicts",
    "rig_status",
    "run_rigs",
    "serving_store",
    "stored_verdicts",
    "submit",
    "take_baseline",
    "write_report",
]
