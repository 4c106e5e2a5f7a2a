"""A loopback stand-in for the servers with OpenAI's transcription API. It hears tones."""

import io
import json
from email import message_from_bytes, policy

import assemblyai_server
import soundfile
from assemblyai_server import KEY
from tones import hear

PATH = "/v1/audio/transcriptions"


class Server(assemblyai_server.Server):
    """`gives` is "words", "segments" or "text". `faults` lists the next statuses and bodies."""

    def __init__(self, certificate=None):
        super().__init__(certificate)
        self.RequestHandlerClass, self.url = Handler, f"{self.url}/v1"
        self.gives, self.faults, self.paid, self.keys = "words", [], [], set()

    def answer(self, path, fields):
        self.requests.append(fields)
        if path != PATH:
            return 404, {"error": "no such path"}
        if fault := self.faults and self.faults.pop(0):
            return fault if isinstance(fault, tuple) else (fault, {"error": f"no, {KEY}"})
        verbose = fields["response_format"] == b"verbose_json"
        if verbose and self.gives == "text":
            return 400, {"error": {"message": "response_format is not compatible with the model"}}
        self.paid.append(fields["file"])
        samples, rate = soundfile.read(io.BytesIO(fields["file"]))
        heard = hear(samples, rate)
        reply = {"text": " ".join(word for word, _, _ in heard).capitalize() + "." * bool(heard)}
        if verbose:
            reply["segments"] = [{"text": reply["text"], "start": 0, "end": len(samples) / rate}]
        if self.gives == "words" and fields.get("timestamp_granularities[]") == b"word":
            reply["words"] = [{"word": w, "start": start, "end": end} for w, start, end in heard]
        return 200, reply


class Handler(assemblyai_server.Handler):
    def do_POST(self):
        head = f"Content-Type: {self.headers['content-type']}\r\n\r\n".encode()
        body = self.rfile.read(int(self.headers["content-length"]))
        fields = {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
            for part in message_from_bytes(head + body, policy=policy.compat32).get_payload()
        }
        with self.server.lock:
            self.server.keys.add(self.headers["authorization"])
            status, answer = self.server.answer(self.path, fields)
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", str(len(text := json.dumps(answer).encode())))
        self.end_headers()
        self.wfile.write(text)
