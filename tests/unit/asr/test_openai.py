"""OpenAI's transcription API, against a local stand-in. No test may reach the default address."""

import pytest
from openai_server import KEY, Server
from talkprint.asr.backends.openai import OpenAiSystem
from talkprint.asr.backends.openai.client import Reply
from talkprint.asr.backends.openai.transcriber import OpenAiTranscriber
from talkprint.asr.backends.service import RUN_VARIABLE, connection
from talkprint.asr.recogniser import Word
from talkprint.asr.shard import transcribe_calls
from talkprint.config.loading import validate
from talkprint.errors import UserError
from tone_calls import write_calls

NO_CREDIT = 429, {"error": {"message": "x" * 300, "code": "insufficient_quota"}}


@pytest.fixture(scope="module")
def turns(tmp_path_factory):
    return write_calls(tmp_path_factory.mktemp("fisher")).filter(call="00001")


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(connection, "FIRST_PAUSE_SECONDS", 0.001)
    monkeypatch.setattr(connection, "REQUESTS_PER_SECOND", 1000)
    for name in ("OPENAI_API_KEY", "GROQ_API_KEY", "MY_KEY"):
        monkeypatch.setenv(name, KEY)
    with Server() as server:
        yield server
        server.shutdown()


@pytest.fixture
def send(server, turns, tmp_path):
    def send(**keys):
        system = OpenAiSystem(**{"backend": "openai", "model": "m", "base_url": server.url} | keys)
        return transcribe_calls(turns, OpenAiTranscriber(system, cache=tmp_path), tmp_path, "")[0]

    return send


def said(turns):
    return turns["text"].str.to_lowercase().str.replace_all(r"\.", "").to_list()


def configured(language="en", **keys):
    systems = {"a": {"backend": "openai", "model": "m", **keys}}
    study = {"study": "s", "corpus": {"format": "demo"}, "language": language}
    return validate(study | {"systems": systems}).systems["a"]


@pytest.mark.parametrize(
    ("gives", "mode", "paid"),
    [
        ("words", "packed", 3),
        ("words", "turns", 4),
        ("segments", "packed", 4),
        ("text", "packed", 4),
    ],
)
def test_every_word_comes_in_its_turn_whatever_the_server_gives(
    send, server, turns, gives, mode, paid
):
    """The call has two short turns, one of 40 s, and two that are silent."""
    server.gives = gives
    heard = send(mode=mode)
    assert said(heard) == said(turns) and heard["text"][1] == "Blue blue."
    assert len(server.paid) == paid and len(server.requests) == paid + (gives == "text")
    assert max(map(len, server.paid)) < 1e6 and heard["flag"].to_list().count("silent") == 2
    if gives == "words":
        assert heard["words"][1][0]["start"] == pytest.approx(1.48, abs=0.02)
    requests = len(server.requests)
    assert send(mode=mode, price_per_hour=1).equals(heard) and len(server.requests) == requests


def test_a_packed_window_that_comes_back_untimed_is_sent_again_in_turns(send, server, turns):
    server.faults = [None, (200, {"text": "Words of two turns."})]
    assert said(send()) == said(turns)


@pytest.mark.parametrize("fault", [400, 401, 404, 413, 422, 429, 500, 307, NO_CREDIT, (200, [])])
def test_no_fault_makes_audio_be_paid_for_twice_or_shows_the_key(
    send, server, turns, tmp_path, monkeypatch, fault
):
    monkeypatch.setattr(connection, "TRIES", 2)
    server.faults = [None, *[fault] * 2]
    with pytest.raises(UserError, match=r'^The server, call "00001"') as error:
        send(key_variable="MY_KEY")
    assert len(server.requests) == (3 if fault in (429, 500) else 2)
    server.faults = [503]
    assert said(send()) == said(turns) and len(server.paid) == 3
    assert KEY not in str(error.value) and not list(tmp_path.glob("openai-jobs/*"))


@pytest.mark.parametrize(
    ("fault", "fix"), [(NO_CREDIT, "Add funds"), (401, "No key was sent"), (400, "Correct the")]
)
def test_a_refusal_stops_the_other_shards_of_the_run(send, server, monkeypatch, fault, fix):
    monkeypatch.setenv(RUN_VARIABLE, "first")
    server.faults = [fault] * 2
    with pytest.raises(UserError, match=fix):
        send()
    with pytest.raises(UserError, match="Nothing was sent"):
        send()
    assert not server.paid


def test_a_key_is_sent_only_to_its_own_service_or_when_named(send, server):
    send()
    assert server.keys == {None}
    send(key_variable="MY_KEY", version=2)
    assert server.keys == {None, f"Bearer {KEY}"}
    assert configured().key_source == "OPENAI_API_KEY"
    assert configured(base_url="https://api.groq.com/openai/v1/").key_source == "GROQ_API_KEY"
    assert configured(base_url="https://api.openai.com.example.invalid/v1").key_source is None


@pytest.mark.parametrize(
    "keys",
    [
        {"base_url": "http://api.openai.com/v1"},
        {"base_url": "http://example.invalid/v1", "key_variable": "MY_KEY"},
        {"base_url": "https://me:s3cret@example.invalid/v1"},
        {"base_url": "https://example.invalid/v1?key=s3cret"},
        {"base_url": "localhost:8000/v1"},
        {"key_variable": "gsk_s3cret"},
        {"api_key": "s3cret"},
    ],
)
def test_a_config_that_would_expose_a_key_is_refused_without_showing_it(keys):
    with pytest.raises(UserError, match=r"config, systems\.a") as error:
        configured(**keys)
    assert "s3cret" not in str(error.value)


def test_the_request_has_the_studys_language_and_the_prompt_as_written(send, server):
    send(language=configured("de-AT").language, prompt='Grüß "Gott"\r\n--')
    sent = server.requests[0]
    assert (sent["language"], sent["temperature"]) == (b"de", b"0")
    assert sent["prompt"].decode() == 'Grüß "Gott"\r\n--'


def test_whisper_cpps_pieces_are_joined_across_its_segments():
    def segment(text, start):
        return {"text": text, "words": [{"word": text, "start": start, "end": start + 1}]}

    reply = Reply(text=" Ban\nking\n", segments=[segment(" Ban", 0), segment("king", 1)])
    assert reply.heard(9) == [Word("Banking", 0, 2, None)]
