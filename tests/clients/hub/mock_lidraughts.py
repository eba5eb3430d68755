"""lidraughts-bot itself plays an engine against a mock of the server's bot API, on loopback.

Usage: mock_lidraughts.py CHECKOUT ENGINE VARIANT_KEY. It needs the packages that the checkout requires. The mock sends
two challenges, one for each colour, plays at random and referees with pydraughts. Prints each game's moves and winner.
"""

import json
import os
import queue
import random
import signal
import subprocess
import sys
import tempfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import draughts
import yaml

NAMES = {"frisian": "Frisian", "frysk": "Frysk!", "breakthrough": "Breakthrough", "antidraughts": "Antidraughts"}
PATIENCE = 120


class Table:
    """One game. The server takes and reports a capture jump by jump."""

    def __init__(self, key, bot_side):
        self.variant = {"key": key, "name": NAMES[key]}
        self.bot_side = bot_side
        self.board = draughts.Game(NAMES[key].lower())
        self.dice = random.Random(bot_side)
        self.jumps = []
        self.unfinished = []
        self.stream = queue.Queue()

    def state(self):
        clocks = {"wtime": 60_000, "btime": 60_000, "winc": 1000, "binc": 1000}
        status = "started" if not self.board.is_over() else "draw" if self.board.is_draw() else "mate"
        return {"type": "gameState", "moves": " ".join(self.jumps), "status": status, **clocks}

    def begin(self):
        players = [{"id": "bot", "name": "bot", "title": "BOT"}, {"id": "dice", "name": "dice"}]
        white, black = players if self.bot_side == draughts.WHITE else reversed(players)
        game = {"type": "gameFull", "id": str(self.bot_side), "variant": self.variant, "initialFen": "startpos"}
        self.stream.put({**game, "white": white, "black": black, "state": self.state()})
        self.go_on()

    def take(self, jump):
        self.unfinished.append([int(jump[:2]), int(jump[2:])])
        routes = self.board.legal_moves()[0]
        is_begun = any(route[: len(self.unfinished)] == self.unfinished for route in routes)
        assert self.board.whose_turn() == self.bot_side and is_begun, f"illegal: {self.jumps} {self.unfinished}"
        if self.unfinished in routes:
            route, self.unfinished = self.unfinished, []
            self.play(route)

    def play(self, route):
        self.board.push(route)
        self.jumps += [f"{start:02}{end:02}" for start, end in route]
        self.stream.put(self.state())
        self.go_on()

    def go_on(self):
        if self.board.is_over():
            self.stream.put(None)
        elif self.board.whose_turn() != self.bot_side:
            self.play(self.dice.choice(self.board.legal_moves()[0]))


class Api(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def answer(self, value):
        body = json.dumps(value).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def stream(self, events):
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for event in iter(events.get, None):
            line = json.dumps(event).encode() + b"\n"
            self.wfile.write(b"%x\r\n%s\r\n" % (len(line), line))
        self.wfile.write(b"0\r\n\r\n")

    def do_GET(self):
        match self.path.split("/")[2:]:
            case ["account"]:
                self.answer({"id": "bot", "username": "bot", "title": "BOT"})
            case ["account", "playing"]:
                self.answer({"nowPlaying": []})
            case ["stream", "event"]:
                self.stream(self.server.events)
            case ["bot", "game", "stream", game]:
                self.server.tables[game].begin()
                self.stream(self.server.tables[game].stream)
                self.server.ends.put(None)

    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        match urlsplit(self.path).path.split("/")[2:]:
            case ["challenge", game, "accept"]:
                self.server.events.put({"type": "gameStart", "game": {"id": game}})
            case ["bot", "game", game, "move", jump]:
                try:
                    self.server.tables[game].take(jump)
                except AssertionError as fault:
                    self.server.ends.put(fault)
            case ["bot", "game", _, "chat"]:
                pass
            case _:
                self.server.ends.put(f"unexpected request: {self.path}")
        self.answer({"ok": True})


def settings(checkout, engine, url):
    """The client's defaults, changed as the engine's README says."""
    config = yaml.safe_load((checkout / "config.yml.default").read_text())
    advice = yaml.safe_load(engine.with_name("README.md").read_text().split("```yaml")[1].split("```")[0])
    config["engine"] |= advice["engine"] | {"dir": str(engine.parent), "working_dir": str(engine.parent)}
    config["challenge"] |= advice["challenge"]
    return config | {"token": "mock", "url": url}


def main(checkout, engine, key):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Api)
    server.events = queue.Queue()
    server.ends = queue.Queue()
    server.tables = {str(side): Table(key, side) for side in (draughts.WHITE, draughts.BLACK)}
    Thread(target=server.serve_forever, daemon=True).start()
    with tempfile.NamedTemporaryFile("w") as config:
        yaml.safe_dump(settings(checkout, engine, f"http://127.0.0.1:{server.server_port}/"), config)
        config.flush()
        command = [sys.executable, "-B", checkout / "lidraughts-bot.py", "--config", config.name]
        environment = os.environ | {"no_proxy": "*", "LIDRAUGHTS_BOT_TOKEN": "mock"}
        client = subprocess.Popen(command, env=environment, stdout=sys.stderr, start_new_session=True)
        try:
            for game, table in server.tables.items():
                terms = {"id": game, "rated": False, "speed": "blitz", "perf": {"name": "Blitz"}}
                server.events.put({"type": "challenge", "challenge": {**terms, "variant": table.variant}})
                fault = server.ends.get(timeout=PATIENCE)
                assert fault is None, fault
        finally:
            os.killpg(client.pid, signal.SIGKILL)
    print(json.dumps([summary(table) for table in server.tables.values()]))


def summary(table):
    line = [table.board.initial_fen, *(move.hub_move for move in table.board.move_stack)]
    winner = {draughts.WHITE: "W", draughts.BLACK: "B"}.get(table.board.get_winner(), "draw")
    return {"line": " ".join(line), "result": winner}


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute(), sys.argv[3])
