import pytest

from firmware_bridge.clock import VirtualClock
from firmware_bridge.emulator.lab import Lab
from firmware_bridge.rig.bench import Bench


@pytest.fixture
def clock():
    return VirtualClock()


@pytest.fixture
def lab(clock):
    return Lab(1, clock, holds=20)


@pytest.fixture
def bench_on(clock):
    def make(lab, count=None, **hold):
        settings = lab.hold_settings.model_copy(update=hold)
        return Bench(lab.unit_settings, lab.load_settings, settings, clock, count, lab.driver())

    return make
