"""Plays random moves against a DXP engine through pydraughts: play_dxp.py PORT VARIANT. Prints who won each game."""

import json
import os
import random
import sys

import draughts
from draughts.engine import DXPEngine

port, variant = sys.argv[1:]
chooser = random.Random(1)
winners = []
# pydraughts gives the engine the side that is to move second.
for minutes, turn in [(0, "W"), (1, "B")]:
    board = draughts.Board(variant, f"{turn}:W31-50:B1-20")
    engine = DXPEngine(None, {"port": port}, initial_time=60 * minutes)
    own = board.turn
    while not board.is_over():
        if board.turn == own:
            board.push(chooser.choice(board.legal_moves()))
        else:
            board.push(engine.play(board).move)
    winners.append("engine" if board.winner() not in (own, 0) else "other")
    assert engine.id["name"].startswith("damzero")
    engine.quit()
print(json.dumps(winners), flush=True)
# Its threads may outlive their sockets.
os._exit(0)
