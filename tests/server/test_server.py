import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import toikake
from toikake.core.errors import CallError, InputError
from toikake.server.access import Access
from toikake.server.limits import MAX_BODY_BYTES
from toikake.server.service import Service

KETTLE = {"question": "How do I descale a kettle?"}
JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("search", KETTLE),
        ("answer", KETTLE),
        ("segment", {"id": 7, "body": "なぜ空は青いのですか？", "mine": [1]}),
        ("relate", {"reference": "How do I remove rust?", "input": "How do I get rust off?"}),
    ],
)
def test_records_are_those_of_the_commands(client, service, command, write, name, record):
    record, folder = {"id": 1, **record}, service.index.folder
    words = {"search": ["index", "search", folder], "answer": ["answer", "--index", folder]}
    _, [expected], _ = command(*words.get(name, [name]), write([record]), "--workers", 1)
    assert client.post(f"/{name}", json=record).json() == expected
    reply = client.get("/openapi.json").json()["paths"][f"/{name}"]["post"]["responses"]["200"]
    described = reply["content"]["application/json"]["schema"]["properties"]
    assert expected.keys() - described.keys() <= {"id", "mine"}


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/search", b"{", "not JSON"),
        ("/search", b"\xff\xfe\xfd", "not JSON"),
        ("/search", b"[]", "one JSON object"),
        ("/search", b"[" * 50_000, "nested"),
        ("/search", b"{}", "`question` is empty"),
        ("/search", b'{"question": 5}', "must be text"),
        ("/search", b'{"question": "Why?", "limit": 0}', "`limit`"),
        ("/search?limit=1", b'{"question": "Why?"}', "in the record"),
        ("/segment", b'{"\\ud800": 1}', "no `title` or `body`"),
        ("/segment", b'{"body": "Why?", "n": NaN}', "number"),
        ("/relate", b'{"reference": "Why?"}', "`input`"),
        ("/answer", b'{"body": "Why?", "replies": 1}', "`replies`"),
        (
            "/ask",
            b'{"body": "%s"}' % (b"Where is the station? Why is the sky blue? " * 90),
            "limit of 50",
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_its_cause(client, path, body, cause):
    response = client.post(path, content=body, headers=JSON)
    assert response.status_code == 422
    assert cause in response.json()["detail"]


def test_a_form_is_refused(client):
    assert "Content-Type" in client.post("/search", data=KETTLE).json()["detail"]


def test_a_large_body_is_refused_with_or_without_its_length(client):
    body = b" " * (MAX_BODY_BYTES + 1)
    for content in (body, iter([body])):
        assert client.post("/search", content=content, headers=JSON).status_code == 413


def test_a_full_queue_is_refused_while_health_is_told(start, service):
    entered, released = threading.Event(), threading.Event()

    class Held(Service):
        def search(self, record):
            entered.set()
            released.wait(60)
            return record

    client = start(Held(service.index, (), "cpu"), queue=1)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(client.post, "/search", json=KETTLE)
        entered.wait(60)
        refused, health = client.post("/search", json=KETTLE), client.get("/health")
        released.set()
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
    assert health.json() == {"status": "ok"}
    assert first.result().status_code == client.post("/search", json=KETTLE).status_code == 200


def test_eight_clients_get_what_one_gets(client):
    subjects = ["limescale", "sourdough", "a regex", "a bicycle"]
    calls = [
        (path, {"body": f"What can I do about {subject}? ケトルの水垢はどう取りますか？"})
        for subject in subjects
        for path in ("/search", "/ask", "/answer", "/segment")
    ]

    def call(own):
        return client.post(own[0], json=own[1]).raise_for_status().json()

    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(call, calls))
    assert together == list(map(call, calls))


@pytest.mark.parametrize("path", ["/", "/health", "/openapi.json"])
def test_the_host_header_is_checked(start, path):
    client = start(names=("Help.example",))
    hosts = {"localhost:1": 200, "[::1]": 200, "help.example:443": 200, "other.example": 400}
    assert {h: client.get(path, headers={"Host": h}).status_code for h in hosts} == hosts
    assert client.post("/search", json=KETTLE, headers={"Host": "192.0.2.1"}).status_code == 400


def test_a_token_guards_the_posts(start):
    client = start(token="secret")
    for given, status in {"": 401, "Bearer wrong": 401, "Bearer secret": 200}.items():
        response = client.post("/search", json=KETTLE, headers={"Authorization": given})
        assert response.status_code == status


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "help.example"])
def test_another_address_needs_a_token(host):
    with pytest.raises(CallError, match="TOIKAKE_TOKEN"):
        Access(host)
    assert Access(host, token="secret").knows("192.0.2.1:8000")
    assert not Access(host, token="secret").knows("other.example")


def test_it_sees_new_posts_and_writes_nothing(client, service):
    folder, asked = service.index.folder, {"question": "How long does green tea keep?"}
    assert not client.post("/search", json=asked).json()["found"]
    with toikake.Index(folder) as index:
        index.add([{"id": "tea", "title": asked["question"]}])
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert client.post("/search", json=asked).json()["matches"][0]["id"] == "tea"
    with pytest.raises(InputError, match="readonly"):
        service.index.remove("tea")
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_an_old_index_is_refused_and_left_as_it_is(command, tmp_path):
    stored = Path(__file__).parents[1] / "stored" / "v1" / "index"
    folder = shutil.copytree(stored, tmp_path / "index")
    status, _, errors = command("serve", folder, "--port", 0)
    assert status == 2
    assert "toikake index search" in errors
    assert (folder / "index.sqlite").read_bytes() == (stored / "index.sqlite").read_bytes()
