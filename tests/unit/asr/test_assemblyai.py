"""AssemblyAI's protocol, against a local stand-in."""

import base64
import json
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
from assemblyai_server import KEY, Server
from talkprint.asr.backends.assemblyai import AssemblyAiSystem
from talkprint.asr.backends.assemblyai import client as assemblyai_client
from talkprint.asr.backends.assemblyai import transcriber as cloud
from talkprint.asr.backends.service import RUN_VARIABLE, connection
from talkprint.asr.shard import transcribe_calls
from talkprint.config.loading import validate
from talkprint.errors import UserError
from talkprint.storage.transcript_cache import TranscriptCache
from tone_calls import write_calls
from tunnel_proxy import Proxy

PASSWORD = "s3cret/p@ss#"


@pytest.fixture(scope="module")
def turns(tmp_path_factory):
    return write_calls(tmp_path_factory.mktemp("fisher"))


@pytest.fixture
def upload(assemblyai, turns, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "FIRST_PAUSE_SECONDS", 0.001)
    monkeypatch.setattr(connection, "LONGEST_PAUSE_SECONDS", 0.01)
    monkeypatch.setattr(connection, "REQUESTS_PER_SECOND", 1000)

    def upload(calls=turns, **options):
        options = {"base_url": assemblyai.url, "poll_seconds": 0.01, "max_in_flight": 2} | options
        transcriber = cloud.CloudTranscriber(
            AssemblyAiSystem(backend="assemblyai", **options), cache=tmp_path
        )
        return transcribe_calls(calls, transcriber, tmp_path, "")[0]

    return upload


def test_every_call_is_paid_for_once_whatever_the_server_answers(upload, assemblyai, turns):
    assemblyai.faults = {
        "POST /v2/upload": [500, 403, 503],
        "POST /v2/transcript": [500, "lost", 429, 403],
        "GET /v2/transcript": [403],
        "GET /v2/transcript/": [504, 429, 403, 500],
        "DELETE /v2/transcript/": [500, 403],
    }
    heard = upload(delete_after_download=True)
    assert heard["text"].to_list() == turns["text"].to_list()
    assert heard["words"][1][0]["start"] == pytest.approx(1.48, abs=0.02)
    assert not any(assemblyai.faults.values()) and assemblyai.most_open <= 2
    assert [job["text"] for job in assemblyai.jobs] == [cloud.DELETED] * 4
    asked = {"multichannel": True, "disfluencies": True, "punctuate": False}
    assert assemblyai.jobs[0].items() >= asked.items()
    requests = len(assemblyai.requests)
    assert upload().equals(heard) and len(assemblyai.requests) == requests


def test_retry_after_is_obeyed(upload, assemblyai):
    assemblyai.faults = {"POST /v2/upload": [429]}
    upload(max_in_flight=1)
    (_, refused), (_, again), *_ = assemblyai.requests
    assert again - refused >= 1


def test_a_failed_job_names_its_call_and_only_it_is_sent_again(upload, assemblyai):
    assemblyai.faults = {"POST /v2/transcript": [None, "failed"]}
    with pytest.raises(UserError, match=r'^AssemblyAI, call "00002": the job failed \(Bad audio\)'):
        upload(max_in_flight=1)
    upload()
    assert [job["status"] for job in assemblyai.jobs].count("completed") == 4
    assert len(assemblyai.jobs) == 5


def test_a_server_that_keeps_failing_is_reported_without_the_key(upload, assemblyai):
    assemblyai.faults = {"GET /v2/transcript/": [500] * connection.TRIES}
    with pytest.raises(UserError, match=r'call "00001": GET .* gave 500') as error:
        upload(max_in_flight=1)
    upload()
    assert KEY not in str(error.value) and len(assemblyai.jobs) == 4


def test_a_missing_or_wrong_key_is_named(upload, monkeypatch):
    for key, message in (("", "ASSEMBLYAI_API_KEY holds no key"), ("wrong", "Check the key")):
        monkeypatch.setenv("ASSEMBLYAI_API_KEY", key)
        with pytest.raises(UserError, match=message):
            upload()


def test_the_key_goes_only_where_it_is_safe():
    def address(**options):
        systems = {"a": {"backend": "assemblyai", **options}}
        return (
            validate({"study": "s", "corpus": {"format": "demo"}, "systems": systems})
            .systems["a"]
            .address
        )

    assert address(region="eu") == "https://api.eu.assemblyai.com"
    with pytest.raises(UserError, match="only over https"):
        address(base_url="http://example.invalid")


def test_a_reply_of_the_real_service_is_read(public_data):
    job = json.loads((public_data("formats/assemblyai") / "completed.json").read_bytes())
    turns = [{"audio": "a", "channel": None, "start": s, "end": e} for s, e in ((0, 0.9), (1, 999))]
    first, second = cloud._assign_to_turns(job, turns, [("a", None)])
    assert first["text"] == "Smoke from"
    assert f"{first['text']} {second['text']}" == " ".join(word["text"] for word in job["words"])


@pytest.mark.parametrize("status", [400, 401, 403, 404, 429, 500])
@pytest.mark.parametrize("route", ["POST /v2/transcript", "GET /v2/transcript/"])
def test_no_status_makes_a_call_be_uploaded_or_paid_for_again(upload, assemblyai, route, status):
    assemblyai.faults = {route: [status] * 99}
    with pytest.MonkeyPatch.context() as patch, pytest.raises(UserError, match=f"gave {status}"):
        patch.setattr(connection, "TRIES", 1)
        upload()
    assemblyai.faults = {}
    upload()
    assert len(assemblyai.uploads) == len(assemblyai.jobs) == 4


@pytest.mark.parametrize("status", [400, 403, 500])
def test_a_lost_job_is_not_submitted_again_while_the_list_is_refused(upload, assemblyai, status):
    assemblyai.faults = {"POST /v2/transcript": ["lost"], "GET /v2/transcript": [status] * 99}
    with pytest.raises(UserError, match=f"gave {status}"):
        upload(max_in_flight=1)
    assemblyai.faults = {}
    others = [{"id": str(n), "status": "completed", "created": "2999-01-01"} for n in range(1, 451)]
    assemblyai.jobs += others  # which push it to the list's third page
    upload()
    assert len(assemblyai.jobs) == len(others) + 4


def test_a_job_that_is_not_found_names_the_receipt_to_remove(upload, assemblyai, tmp_path):
    assemblyai.foreign = ["0"]
    with pytest.raises(UserError, match=r'^AssemblyAI, call "00001".*id not found') as error:
        upload(max_in_flight=1)
    (receipt,) = tmp_path.glob("assemblyai-jobs/*")
    assert str(receipt) in str(error.value)
    receipt.unlink()
    upload()
    assert len(assemblyai.jobs) == 5


def test_200_threads_stay_under_half_the_rate_limit(assemblyai):
    """The service's limit, halved, over 3 s instead of 300 s."""
    assemblyai.limit = (100, 3)
    client = assemblyai_client.Client(assemblyai.url, 200)
    with ThreadPoolExecutor(200) as pool:
        for _ in range(200):
            pool.submit(client.find, "an upload", time.time())
        while len(assemblyai.requests) <= 101 and not assemblyai.limited:
            time.sleep(0.05)
        client.close()
    assert not assemblyai.limited


def test_an_empty_balance_stops_every_shard_and_retry_of_the_run(
    upload, assemblyai, turns, monkeypatch
):
    monkeypatch.setenv(RUN_VARIABLE, "first")
    assemblyai.credit, last = 1, turns["call"] == "00004"
    with pytest.raises(UserError, match=r'^AssemblyAI, call "00002".*Add funds'):
        upload(turns.filter(~last), max_in_flight=1)
    requests = len(assemblyai.requests)
    for shard in (last, ~last):
        with pytest.raises(UserError, match=r"Nothing was sent.*Add funds"):
            upload(turns.filter(shard))
    assert len(assemblyai.requests) == requests and len(assemblyai.uploads) == 2
    monkeypatch.setenv(RUN_VARIABLE, "second")
    assemblyai.credit = 4
    upload()
    assert len(assemblyai.uploads) == len(assemblyai.jobs) == 4


def test_jobs_that_were_paid_for_are_collected_after_a_refusal(upload, assemblyai, tmp_path):
    assemblyai.credit = 2
    with pytest.raises(UserError, match=r"^AssemblyAI, call .*Add funds"):
        upload(max_in_flight=200)
    assert len(list(tmp_path.glob("*/*.json"))) == 2


@pytest.mark.parametrize("cause", ["expired", "foreign"])
def test_an_upload_that_cannot_be_used_is_made_again(upload, assemblyai, tmp_path, cause):
    assemblyai.credit = 0
    with pytest.raises(UserError, match="Add funds"):
        upload(max_in_flight=1)
    (receipt,) = tmp_path.glob("assemblyai-jobs/*")
    if cause == "expired":
        os.utime(receipt, (time.time() - 2 * 86_400,) * 2)
    else:
        assemblyai.foreign = [json.loads(receipt.read_text())["upload"]]
    assemblyai.credit = 4
    upload()
    assert (len(assemblyai.uploads), len(assemblyai.jobs)) == (5, 4)


def test_an_interruption_does_not_wait_for_the_jobs_and_loses_none(upload, assemblyai):
    def interrupt(*_):
        assemblyai.held = True  # the other jobs would now never end
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(TranscriptCache, "put", interrupt)
        upload()
    assemblyai.held = False
    upload()
    assert len(assemblyai.uploads) == len(assemblyai.jobs) == 4


@pytest.fixture
def secure(tmp_path, monkeypatch):
    """The stand-in, over https."""
    pem = tmp_path / "server.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "-"]
    pem.write_bytes(subprocess.check_output([*request.split(), *names]))
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    with Server(pem) as server:
        yield server
        server.shutdown()


@pytest.fixture
def proxy(secure, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with Proxy(secure.server_address, f"me:{PASSWORD}") as proxy:
        yield proxy
        proxy.shutdown()


@pytest.mark.parametrize(
    ("name", "start"),
    [("HTTPS_PROXY", f"http://me:{quote(PASSWORD, safe='')}"), ("https_proxy", f"me:{PASSWORD}")],
)
def test_every_request_goes_through_the_proxy(upload, secure, proxy, monkeypatch, name, start):
    monkeypatch.setenv(name, f"{start}@{proxy.host}")
    upload(base_url=secure.url)
    assert len(secure.jobs) == 4 and len(proxy.requests) == len(secure.requests)
    assert KEY not in str(proxy.requests)


def test_no_proxy_and_unencrypted_addresses_bypass_the_proxy(
    upload, assemblyai, secure, proxy, monkeypatch
):
    for name in ("HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.setenv(name, f"http://{proxy.host}")
    upload()
    monkeypatch.setenv("NO_PROXY", "example.invalid, 127.0.0.1")
    upload(base_url=secure.url, punctuate=True)
    assert len(assemblyai.jobs) == len(secure.jobs) == 4 and not proxy.requests


@pytest.mark.parametrize("setting", ["http://{}@{}", "socks5://{}@{}", "http://{}@{}x"])
def test_a_proxy_that_fails_is_named_without_its_password(
    upload, secure, proxy, monkeypatch, capsys, setting
):
    login = f"stranger:{PASSWORD}"
    monkeypatch.setenv("HTTPS_PROXY", setting.format(login, proxy.host))
    with pytest.raises(UserError, match="HTTPS_PROXY") as error:
        upload(base_url=secure.url, max_in_flight=1)
    said = f"{error.value} {capsys.readouterr()}"
    assert not [s for s in ("s3cret", base64.b64encode(login.encode()).decode(), KEY) if s in said]
    assert len(proxy.requests) <= 1 and not secure.requests
