"""An agent in plain Python, with nothing to install. It runs one fire at a time, so start more for more.

    CRONFIRE_URL=http://127.0.0.1:4000 CRONFIRE_TOKEN=AGENT_TOKEN python3 examples/worker.py [NAME]

NAME must stay the same across restarts, and differ between processes that run at once. It is the host's name by default.
"""

import http.client
import json
import os
import signal
import socket
import sys
import threading
import time
import urllib.error
import urllib.request
import uuid

URL = os.environ.get("CRONFIRE_URL", "http://127.0.0.1:4000").rstrip("/") + "/graphql"
TOKEN = os.environ["CRONFIRE_TOKEN"].strip()
WAIT_SECONDS = 5
stopping = threading.Event()


def handle(claim, run):
    """Your work goes here. This counts the words of the texts in a payload such as {"texts": ["a b"], "pause": 0}."""
    payload, words = claim["payload"], 0
    for done, text in enumerate(payload["texts"]):
        if run.stop.wait(payload.get("pause", 0)):
            return {"status": "PARTIAL", "summary": f"Stopped after {done} texts.", "output": {"words": words}}
        words += len(text.split())
        run.progress(f"Counted {done + 1} of {len(payload['texts'])}")
    return {"status": "SUCCESS", "summary": f"Counted {words} words.", "output": {"words": words}}


class Refused(Exception):
    """The server has said no, and would again."""


def mutate(name, selection, **given):
    """Calls a mutation, and waits for as long as the server is away or busy."""
    kind = name[0].upper() + name[1:]
    query = f"mutation ($input: {kind}Input!) {{ {name}(input: $input) {{ {selection} userErrors {{ code message }} }} }}"
    body = json.dumps({"query": query, "variables": {"input": given}}, allow_nan=False).encode()
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
    while True:
        try:
            with urllib.request.urlopen(urllib.request.Request(URL, body, headers), timeout=WAIT_SECONDS + 30) as reply:
                answer = json.load(reply)
            break
        except (OSError, http.client.HTTPException) as error:
            if isinstance(error, urllib.error.HTTPError) and error.code < 500 and error.code != 429:
                raise Refused(f"{error}: {error.read().decode()}") from error
            if name == "claimFires" and stopping.is_set():
                sys.exit()  # It holds no result, so it need not wait for the server.
            print(f"{name}: {error}; trying again", file=sys.stderr)
            time.sleep(1)
    errors = answer.get("errors") or answer["data"][name]["userErrors"]
    # CLAIM_LOST means that the fire has ended already. A result is then kept as its late result.
    if errors and errors[0].get("code") != "CLAIM_LOST":
        raise Refused(errors[0]["message"])
    return answer["data"][name]


class Run:
    """Sends a claim's heartbeats from a thread, so that the work need not think of them."""

    def __init__(self, claim):
        self.stop = threading.Event()
        self.ended = threading.Event()
        self._news = {}
        threading.Thread(target=self._beat, args=(claim,), daemon=True).start()

    def progress(self, note):
        self._news["note"] = note

    def _beat(self, claim):
        while not self.ended.wait(claim["heartbeatSeconds"]):
            note = self._news.pop("note", None)
            beat = {"claimToken": claim["claimToken"], "progressed": note is not None, "note": note}
            try:
                if mutate("heartbeatFire", "stop", **beat)["stop"]:
                    self.stop.set()
            except Refused as refusal:
                print(f"heartbeatFire: {refusal}", file=sys.stderr)
                self.stop.set()


def work_on(claim):
    def report(**result):
        mutate("recordRunResult", "", claimToken=claim["claimToken"], **result)

    run = Run(claim)
    try:
        report(**handle(claim, run))
    except Exception as error:  # The work's own, or the refusal of its result.
        report(status="FAILED", summary=repr(error)[:1000])
    finally:
        run.ended.set()


def main():
    name = sys.argv[1] if len(sys.argv) > 1 else socket.gethostname()
    worker = {"workerName": name, "startFingerprint": uuid.uuid4().hex, "waitSeconds": WAIT_SECONDS}

    def stop_after_this_run(number, _frame):
        stopping.set()
        signal.signal(number, signal.SIG_DFL)  # A second signal ends it at once.

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop_after_this_run)
    while not stopping.is_set():
        claims = mutate("claimFires", "claims { claimToken message payload heartbeatSeconds }", **worker)["claims"]
        for claim in claims:
            work_on(claim)


if __name__ == "__main__":
    try:
        main()
    except Refused as refusal:
        sys.exit(str(refusal))
