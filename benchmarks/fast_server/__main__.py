"""Ollama's API with the chat model served by llama.cpp, which reads prompts several times as fast on two cores.

    python -m benchmarks.fast_server LLAMA_SERVER MODEL [--ollama URL] [--port N] [--cache FILE]

LLAMA_SERVER is the program that build.sh makes, and MODEL a model of the Ollama at URL. The same weights are loaded,
Ollama renders each prompt, and every other request is passed on to it.
"""

import argparse
import json
import re
import shelve
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import requests

FLAGS = "-c 8192 -np 1 --cache-ram 1024 --no-repack -fa off --load-mode none --spec-type ngram-simple"
FLAGS += " --spec-ngram-simple-size-n 2 --spec-ngram-simple-size-m 5"
SAMPLING = {"top_k": 40, "top_p": 0.9, "min_p": 0}  # Ollama's defaults


def completion_request(prompt: str, body: dict[str, Any]) -> dict[str, Any]:
    """Ollama's request in llama.cpp's terms."""
    options = body.get("options", {})
    asked = SAMPLING | {
        "prompt": prompt,
        "n_predict": options.get("num_predict", -1),
        "stop": options.get("stop") or [],
    }
    asked |= {"temperature": options.get("temperature", 0.8), "n_probs": body.get("top_logprobs", 0)}
    if shape := body.get("format"):
        asked["json_schema"] = {"type": "object"} if shape == "json" else shape
    return asked


def chat_events(url: str, prompt: str, body: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Ollama's stream for /api/chat. Closing it stops the model, as it does in Ollama."""
    asked = completion_request(prompt, body) | {"stream": True}
    with requests.post(f"{url}/completion", json=asked, stream=True, timeout=1800) as reply:
        for line in filter(None, reply.iter_lines(chunk_size=None)):
            piece = json.loads(line.removeprefix(b"data: "))
            if "error" in piece:
                yield {"error": piece["error"]["message"]}
                return
            event = {"message": {"role": "assistant", "content": piece["content"]}, "done": piece["stop"]}
            counts = {"prompt_eval_count": piece["tokens_evaluated"], "eval_count": piece["tokens_predicted"]}
            yield event | (counts | {"done_reason": "stop"} if piece["stop"] else {})


def generated(url: str, prompt: str, body: dict[str, Any]) -> dict[str, Any]:
    """llama.cpp's reply to the prompt, as the last event of Ollama's stream."""
    reply = requests.post(f"{url}/completion", json=completion_request(prompt, body), timeout=1800).json()
    if "error" in reply:
        return {"error": reply["error"]["message"]}
    return {
        "response": reply["content"],
        "done": True,
        "done_reason": "length" if reply["stop_type"] == "limit" else "stop",
        "logprobs": reply.get("completion_probabilities"),
        "prompt_eval_count": reply["tokens_evaluated"],
        "prompt_eval_duration": int(reply["timings"]["prompt_ms"] * 1e6),
        "eval_count": reply["tokens_predicted"],
    }


def serve(options: argparse.Namespace, llama: str, template: str, kept: Any) -> None:
    turn = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.path not in ("/api/generate", "/api/chat"):
                passed = requests.request(self.command, options.ollama + self.path, data=sent, timeout=600)
                return self.reply(passed.status_code, passed.content)
            body, event = json.loads(sent), dict[str, Any](done=True)
            for message in body.pop("messages", []):  # The rivals send one turn.
                role = "system" if message["role"] == "system" else "prompt"
                body[role] = body.get(role, "") + message["content"]
            body.setdefault("options", {}).pop("num_ctx", None)
            with turn:
                if self.path == "/api/chat":
                    return self.stream(chat_events(llama, rendered(template, body), body))
                if body.get("prompt"):
                    event = kept.get(key := json.dumps(body)) or generated(llama, rendered(template, body), body)
                    if options.cache:
                        kept[key] = event
            return self.reply(400 if "error" in event else 200, json.dumps(event).encode() + b"\n")

        def stream(self, events: Iterator[dict[str, Any]]) -> None:
            self.send_response(200)
            self.end_headers()
            with suppress(ConnectionError):
                for event in events:
                    self.wfile.write(json.dumps(event).encode() + b"\n")

        do_GET = do_POST

        def reply(self, status: int, content: bytes) -> None:
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_: object) -> None:
            pass

    print(f"http://127.0.0.1:{options.port}", flush=True)
    ThreadingHTTPServer(("127.0.0.1", options.port), Handler).serve_forever()


def rendered(template: str, body: dict[str, Any]) -> str:
    """The prompt within the chat template that Ollama rendered for a request with or without a system prompt."""
    with_system, without = template.split("\0")
    parts = {"<SYSTEM>": body.get("system"), "<PROMPT>": body["prompt"]}
    return re.sub("|".join(parts), lambda found: parts[found[0]], with_system if body.get("system") else without)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("llama_server")
    parser.add_argument("model")
    parser.add_argument("--ollama", default="http://127.0.0.1:11434")
    parser.add_argument("--port", type=int, default=11600)
    parser.add_argument("--cache", help="answer a repeated request from this file; never for timing")
    options = parser.parse_args()

    def ollama(path: str, **body: object) -> Any:
        return requests.post(options.ollama + path, json={"model": options.model, **body}, timeout=600).json()

    weights = re.findall(r"^FROM (.+)", ollama("/api/show")["modelfile"], re.MULTILINE)[0]
    dry = {"prompt": "<PROMPT>", "think": False, "stream": False, "keep_alive": 0, "_debug_render_only": True}
    forms = [ollama("/api/generate", system=one, **dry)["_debug_info"]["rendered_template"] for one in ("<SYSTEM>", "")]
    llama = f"http://127.0.0.1:{options.port + 1}"
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with ExitStack() as stack:
        command = [options.llama_server, "-m", weights, "--port", str(options.port + 1), *FLAGS.split()]
        process = subprocess.Popen(command)
        stack.callback(process.terminate)
        while process.poll() is None:
            time.sleep(1)
            with suppress(requests.ConnectionError):
                if requests.get(f"{llama}/health", timeout=5).ok:
                    kept = stack.enter_context(shelve.open(options.cache)) if options.cache else {}
                    serve(options, llama, "\0".join(forms), kept)


if __name__ == "__main__":
    main()
