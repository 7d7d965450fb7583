from werkzeug.exceptions import HTTPException

from edge.web.password import Password


def status(password, given, address):
    try:
        password.check(given, address)
    except HTTPException as refusal:
        return refusal.code
    return 200


def test_strangers_share_ten_guesses_a_minute_and_cannot_lock_out_a_wall_screen(clock):
    password = Password("right one", clock)
    assert status(password, "right one", "wall") == 200
    assert [status(password, f"guess {n}", f"pc {n}") for n in range(12)] == [401] * 10 + [429] * 2
    assert (status(password, "right one", "pc 12"), status(password, "right one", "wall")) == (429, 200)
    clock.sleep(60)
    assert status(password, "right one", "pc 12") == 200


def test_guesses_through_a_proxy_that_others_have_passed_are_limited_too(clock):
    password = Password("right one", clock)
    statuses = [status(password, given, "proxy") for n in range(11) for given in ("right one", f"guess {n}")]
    assert statuses == [200, 401] * 10 + [429] * 2


def test_a_script_with_an_old_password_or_none_locks_nobody_out(clock):
    password = Password("right one", clock)
    assert {status(password, given, "script") for given in ["old one", None] * 50} == {401}
    assert status(password, "right one", "phone") == 200
