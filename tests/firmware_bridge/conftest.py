import pytest

from firmware_bridge.rig.bench import Bench


@pytest.fixture
def bench_on(clock):
    def make(lab, count=None, **hold):
        settings = lab.hold_settings.model_copy(update=hold)
        return Bench(lab.unit_settings, lab.load_settings, settings, clock, count, lab.driver())

    return make
