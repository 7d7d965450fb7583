import pytest

from edge.errors import InputError


def play(rig, lengths_mm):
    """Whether the alarm is active after each inspection. None is a hold with the disc unplugged."""
    active = []
    for mm in lengths_mm:
        rig.crack(mm or 0.0)
        rig.lab.specimen._debonding = {} if mm is not None else {"A1": (-10, 1)}
        assert rig.inspect()[0].state == ("fault" if mm is None else "cracked" if mm else "healthy")
        active.append("crack" in rig.active())
    return active


def test_three_of_five_confirm_it(rig):
    assert play(rig, [4, 0, 4, 0, 4]) == [False] * 4 + [True]


def test_scattered_calls_do_not(rig):
    assert not any(play(rig, [4, 4, 0, 0, 0, 4, 0, 4]))


def test_a_fault_neither_counts_nor_resets(rig):
    assert play(rig, [4, 4, *[None] * 6, 4]) == [False] * 8 + [True]


def test_it_latches_and_reaches_the_outbox_once_with_its_size(rig):
    assert play(rig, [4] * 4 + [0] * 6)[2:] == [True] * 8
    [delivery] = rig.store.outbox.pending("mail")
    assert delivery.notice in rig.said
    assert (delivery.notice["topic"], delivery.notice["path"], delivery.notice["cycles"]) == ("crack", "A", 2000)
    assert delivery.notice["crack_mm"] == pytest.approx(4, abs=2)
    assert [(path.condition, path.level) for path in rig.status().paths] == [("cracked", "alarm"), ("healthy", "ok")]


def test_it_is_acknowledged_and_reset_in_separate_logged_steps(rig):
    play(rig, [4] * 3)
    with pytest.raises(InputError, match="Acknowledge it first"):
        rig.do("reset")
    rig.do("acknowledge", reason="seen")
    assert rig.active() == ["crack"]
    rig.do("reset", reason="checked by eye")
    assert rig.active() == []
    steps = [entry for entry in rig.store.logbook.all() if entry.alarm_id == 1]
    assert [(entry.event, entry.who) for entry in steps] == [
        ("raised", None),
        ("acknowledged", "tester"),
        ("reset", "tester"),
    ]
    assert steps[-1].text.endswith("checked by eye")


def test_a_crack_that_is_still_there_is_confirmed_anew_after_a_reset(rig):
    play(rig, [4] * 3)
    rig.do("acknowledge")
    rig.do("reset")
    assert play(rig, [4] * 3) == [False, False, True]


def test_an_unknown_alarm_is_refused_with_the_open_ones(rig):
    play(rig, [4] * 3)
    with pytest.raises(InputError, match=r"no open alarm 7. Open: 1 \(crack\)"):
        rig.do("acknowledge", alarm_id=7)
