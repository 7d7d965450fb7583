import pytest

from firmware_bridge.protocol import frames
from firmware_bridge.protocol.conformance import check_firmware
from firmware_bridge.protocol.messages import Kind


def broken_rules(lab):
    with lab.driver() as driver:
        rules = check_firmware(driver.session, driver.link, lab.unit_settings, Kind.FIRE)
    return [rule for rule, kept in rules.items() if not kept]


def test_the_emulator_conforms_and_no_line_moves(lab):
    assert broken_rules(lab) == []
    assert (lab.unit.outputs, lab.stand.shots) == (0, 2)


def test_firmware_that_carries_out_a_retry_is_caught(lab):
    answer = lab.unit._answer

    def forgetful(request):
        lab.unit._sequence = request.sequence - 1
        return answer(request)

    lab.unit._answer = forgetful
    assert {"a repeated request does not fire again", "an older sequence number is ignored"} <= set(broken_rules(lab))


def test_firmware_that_skips_the_crc_is_caught(lab):
    class Trusting(frames.FrameReader):
        def feed(self, data):
            if data[0]:
                return []
            content = frames.cobs.decode(data[1:-1])[:-4]
            return [frames.Frame(*frames._HEADER.unpack_from(content), content[8:])]

    lab.unit._reader = Trusting()
    assert broken_rules(lab) == ["a frame with a wrong CRC is ignored"]


@pytest.mark.parametrize("step", [1, 30000])
def test_sequence_numbers_may_wrap(lab, step):
    with lab.driver() as driver:
        driver.session.sequence = lab.unit._sequence = 0xFFFE
        for _ in range(4):
            driver.session.sequence += step - 1
            assert driver.signals().holding
        assert driver.session.retries == 0
