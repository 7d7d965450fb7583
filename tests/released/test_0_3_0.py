"""The store stops in mid-specimen, on two paths that have bedded in, one call short of a crack alarm.

Three more holds came next, with the crack alarm and the stop. Its bundle and its paths' states are of version 2.
"""

VERSION = "0.3.0"
STORED = 16
SHARE = 0.05  # drift is followed a little differently now


def test_a_store_gives_every_verdict(release):
    release.assert_alike(release.run("export", "--store", "store"), release.verdicts[:STORED])


def test_a_stores_captures_give_the_same_verdicts_again(release):
    found = release.run("rejudge", "--store", "store")
    release.assert_alike(found, release.verdicts[:STORED], (*release.call, "fault", "model", "site"))


def test_a_run_that_was_stopped_in_mid_specimen_goes_on_to_the_same_alarms(release):
    release.assert_goes_on(release.verdicts[STORED:])
    release.assert_alike(release.run("alarms"), release.lines("alarms.jsonl"), ("kind", "path", "site", "verdict_id"))
