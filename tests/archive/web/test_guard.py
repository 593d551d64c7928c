"""Whom the server answers. Every request goes to the test's own server on loopback: only headers vary."""

import re

import pytest

from speechner.archive.web.access import Access
from speechner.errors import UsageError

TOKEN = "a-token-for-this-test"


@pytest.mark.parametrize(
    "options",
    [
        {"host": "0.0.0.0"},
        {"host": "::"},
        {"host": ""},
        {"host": "archive.example"},
        {"names": ("archive.example",)},
    ],
)
def test_an_address_that_others_can_reach_needs_a_token(options):
    with pytest.raises(UsageError, match="needs a token"):
        Access(**options)
    with pytest.raises(UsageError, match="at least 16"):
        Access(**options, token="short")
    assert Access(**options, token=TOKEN).link(80).endswith(f":80/?token={TOKEN}")


def test_a_server_for_others_answers_to_its_addresses_and_given_names_only():
    access = Access("0.0.0.0", TOKEN, ("Archive.example",))
    assert all(
        map(access.answers_to, ["192.0.2.7:8000", "[2001:db8::7]", "archive.example:443", "localhost"])
    )
    assert not any(map(access.answers_to, ["other.example", "archive.example.other.example", ""]))
    assert not Access().answers_to("192.0.2.7")


def test_other_hosts_and_origins_are_refused(served):
    def status(headers, address="/api/recordings"):
        return served.client.get(address, headers=headers).status_code

    assert status({"Host": "localhost:9000"}) == status({"Origin": served.url}) == 200
    for host in ("other.example", "127.0.0.1.other.example", "localhost@other.example"):
        assert status({"Host": host}) == status({"Host": host}, "/") == 403
    for origin in ("http://other.example", "null", "http://127.0.0.1:1"):
        assert status({"Origin": origin}) == 403
        change = {"revision": 1, "change": "words", "span": [0, 1], "text": "Salut"}
        answer = served.client.post("/api/corrections/matin", json=change, headers={"Origin": origin})
        assert answer.json()["code"] == "origin"
    assert not served.archive.get("matin").corrected
    # Another site may link to a page, but may not play a recording.
    assert status({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "audio"}, "/api/audio/matin") == 403
    assert status({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, "/recordings/matin") == 200


def test_a_token_opens_the_api_by_header_and_the_pages_by_link(serve):
    client = serve(access=Access(token=TOKEN)).client
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é".encode()}):
        assert client.get("/api/recordings", headers=headers).status_code == 401
    assert client.get("/api/recordings", params={"token": TOKEN}).status_code == 401
    assert client.get("/api/recordings", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    refused = client.get("/search", params={"token": "wrong"})
    assert refused.status_code == 401 and 'type="password"' in refused.text and TOKEN not in refused.text
    opened = client.get("/search", params={"q": "Brest", "token": TOKEN})
    assert opened.headers["location"] == "/search?q=Brest" and "HttpOnly" in opened.headers["set-cookie"]
    assert client.get("/api/recordings").status_code == 200


def test_only_the_archives_own_files_are_served(served, recording):
    (served.path.parent / "other.wav").write_bytes(recording.read_bytes())
    for address in (
        "/archive.db",
        "/archive-uploads/matin.wav",
        "/static/..%2Fapp.py",
        "/api/audio/other.wav",
        "/api/audio/..%2Fother.wav",
        f"/api/audio/{served.path.parent}/other.wav",
        "/api/masked/../audio",
        "/docs",
    ):
        assert served.client.get(address).status_code == 404, address


def test_a_request_past_its_limit_is_refused_and_leaves_nothing(serve, recording):
    served = serve(max_upload=1000)
    content = recording.read_bytes()[:5000]
    # The second has no stated length.
    for body in (content, iter([content])):
        assert served.upload(body).json()["code"] == "too-large"
    assert served.client.post("/api/tag", json={"text": "a " * 2**19}).status_code == 413
    assert not list(served.path.parent.glob("archive-uploads/*"))


def test_pages_load_nothing_but_the_servers_own_files(served):
    for address in ("/", "/search?q=Brest", "/recordings/matin", "/nowhere"):
        page = served.client.get(address)
        policy = page.headers["content-security-policy"]
        assert policy.startswith("default-src 'none'") and not re.search("unsafe|http|[*]", policy)
        for link in re.findall(r'(?:src|<link[^>]* href)="([^"]*)"', page.text):
            assert link.startswith("/static/") and served.client.get(link).status_code == 200
