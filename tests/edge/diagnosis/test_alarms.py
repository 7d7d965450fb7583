"""The alarm rules on made-up verdicts. Each inspection is a list with a verdict for each path."""

import pytest

from edge.diagnosis.acquisition import BaselineRequest
from edge.diagnosis.alarms import Evidence, Rules, Subject, apply_rules, declared_crack
from edge.diagnosis.verdict import Verdict


def crack(path, site, crack_mm=3.0):
    return Verdict(path=path, state="cracked", crack_mm=crack_mm, alarming=True, site=site)


def dead(path, disc=None, fault="dead_sensor"):
    return Verdict(path=path, fault=fault, disc=disc)


def events(*inspections, **rules):
    """Each event with the number of its inspection, from 1."""
    evidence, standing, found = {}, frozenset(), []
    for number, verdicts in enumerate(inspections, 1):
        evidence, standing, more = apply_rules(Rules(**rules), evidence, standing, verdicts)
        found += [(number, event.event, event.subject.kind, event.subject.site) for event in more]
    return found


def test_a_crack_that_three_paths_see_is_one_alarm_and_one_stop():
    hold = [crack(path, "upper", 6.0) for path in "ABC"]
    assert events(*[hold] * 6, stop_mm=5) == [(3, "raised", "crack", "upper"), (3, "raised", "stop", "upper")]


def test_a_crack_whose_site_is_corrected_is_still_one_alarm():
    before, after = ([crack(path, site) for path in "AB"] for site in ("upper", "lower"))
    assert events(before, after, before, *[after] * 6) == [(3, "raised", "crack", "upper")]


def test_a_second_crack_is_confirmed_by_itself_and_is_a_second_alarm():
    one, two = [crack("A", "upper"), crack("B", "upper")], [crack("A", "upper"), crack("B", "lower")]
    assert events(*[one] * 4, *[two] * 4) == [(3, "raised", "crack", "upper"), (7, "raised", "crack", "lower")]


def test_a_crack_that_grows_into_another_paths_view_is_stopped_no_later():
    def only(path, crack_mm):
        return [crack(path, "upper", crack_mm), Verdict(path="AB".replace(path, ""), state="healthy")]

    assert events(*[only("A", 4)] * 3, only("A", 6), only("B", 7), stop_mm=5)[1:] == [(5, "raised", "stop", "upper")]


def test_an_outlier_on_a_path_that_then_failed_does_not_wait_for_a_second_to_stop_the_rig():
    both, outlier = [crack(path, "upper") for path in "AB"], [crack(path, "upper", 9.0) for path in "AB"]
    later = [[dead("A", fault="noise"), crack("B", "upper", mm)] for mm in (*[3.0] * 10, 9.0, 3.0, 9.0)]
    assert [at for at, _, kind, _ in events(*[both] * 3, outlier, *later, stop_mm=5) if kind == "stop"] == [17]


def test_a_dead_path_stops_no_rig_while_another_sizes_its_crack():
    both, one = [crack("A", "upper"), crack("B", "upper")], [dead("A"), crack("B", "upper")]
    found = events(*[both] * 3, *[one] * 4, *[[dead("A"), dead("B")]] * 2, stop_mm=5)
    assert [number for number, _, kind, _ in found if kind == "stop"] == [9]


def test_a_failed_disc_is_one_alarm_for_all_its_paths_and_clears_after_five_sound_inspections():
    failed, sound = [dead("A", "S1"), dead("B", "S1")], [Verdict(path=path, state="healthy") for path in "AB"]
    assert events(*[failed] * 4, *[sound] * 6) == [(3, "raised", "sensor", "S1"), (9, "cleared", "sensor", "S1")]


@pytest.mark.parametrize(
    ("evidence", "declared", "alarmed", "settled"),
    [
        (Evidence(), None, False, (0.0, False)),
        (Evidence(), "unknown", False, ("unknown", False)),
        (Evidence(), 2.0, False, (2.0, True)),
        (Evidence(cracked=(True,)), None, False, ("unknown", True)),
        (Evidence(cracked=(True, False), alarming=(True, False)), "unknown", False, ("unknown", True)),
        (Evidence(confirmed=True), 0.0, True, (0.0, True)),
        (Evidence(confirmed=True), 0.0, False, (0.0, False)),
    ],
)
def test_only_a_declared_zero_with_no_alarm_takes_a_crack_back(evidence, declared, alarmed, settled):
    request = declared_crack(BaselineRequest(declared), "A", evidence, [Subject("crack", "A")] * alarmed)
    assert (request.crack_mm, request.cracked) == settled


@pytest.mark.parametrize(("fault", "stops"), [("no_arrival", True), ("dead_sensor", True), ("clipping", False)])
def test_a_confirmed_crack_whose_path_lets_no_wave_through_stops_the_rig(fault, stops):
    found = events(*[[crack("A", None)]] * 3, *[[dead("A", fault=fault)]] * 2, stop_mm=5)
    assert ((5, "raised", "stop", None) in found) is stops
