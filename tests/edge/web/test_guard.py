import pytest

from edge.errors import InputError

REQUESTS = "/api/v1/rigs/rig/requests"
NOTE = {"action": "note", "text": "seen"}
PASSWORD = "gr\N{LATIN SMALL LETTER U WITH DIAERESIS}ne Wiese"


def test_other_pages_can_neither_act_nor_read(client, rig):
    for headers in (
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:9999"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
        {"Host": "localhost.rebound.example"},
    ):
        assert client.post(REQUESTS, json=NOTE, headers=headers).status_code == 403, headers
        assert client.get("/api/v1/status", headers=headers).status_code == 403, headers
    assert client.post(REQUESTS, data='{"action": "note", "text": "x"}', content_type="text/plain").status_code == 415
    assert client.get(REQUESTS, query_string=NOTE).status_code == 405
    assert rig.store.logbook.all(event="note") == []


def test_its_own_page_may_act_and_a_link_may_open_it_but_not_in_a_frame(client):
    for host in ("localhost:8230", "127.0.0.1:8230", "[::1]:8230"):
        own = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
        assert client.post(REQUESTS, json=NOTE, headers=own).status_code == 200
    page = client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"})
    assert page.status_code == 200
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize("settings", [{"host": "0.0.0.0"}, {"host": "::"}, {"names": ["proxy.example"]}])
@pytest.mark.parametrize("password", ["", "short"])
def test_it_will_not_face_the_network_without_a_password(client_of, tmp_path, monkeypatch, settings, password):
    monkeypatch.setenv("CRACKWATCH_PASSWORD", password)
    with pytest.raises(InputError, match="CRACKWATCH_PASSWORD"):
        client_of(tmp_path, "rig", **settings)


def test_the_password_guards_everything_and_the_user_is_logged(client_of, rig, monkeypatch):
    monkeypatch.setenv("LAB_PASSWORD", PASSWORD)
    client = client_of(rig.folder, "rig", host="0.0.0.0", names=["Lab-PC.example"], password_env="LAB_PASSWORD")
    for address in ("/", "/static/theme.css", "/report/rig", "/api/v1/status", "/nothing"):
        for auth in (None, ("Ada", "wrong"), (PASSWORD, "")):
            refused = client.get(address, auth=auth)
            assert (refused.status_code, refused.www_authenticate.type) == (401, "basic")
    assert client.post(REQUESTS, json=NOTE).status_code == 401
    assert client.post(REQUESTS, json=NOTE, auth=("Ada", PASSWORD), headers={"Host": "lab-pc.example"}).json["who"] == (
        "Ada (dashboard)"
    )


def test_a_guesser_is_told_when_to_try_again(client_of, tmp_path, monkeypatch):
    monkeypatch.setenv("CRACKWATCH_PASSWORD", PASSWORD)
    client = client_of(tmp_path, "rig", names=["proxy.example"])
    *_, refused = (client.get("/", auth=("Ada", f"guess {number}")) for number in range(11))
    assert refused.status_code == 429
    assert 0 < int(refused.headers["Retry-After"]) <= 60
