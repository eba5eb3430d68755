"""Whole games through pydraughts 0.6 or 0.5, which referees them and raises on any line or move it cannot use.

Usage: play_pydraughts.py ENGINE BOARD PARAMETERS_AS_JSON. Prints the length of each game.
"""

import json
import logging.handlers
import random
import sys
import threading

import draughts
from draughts.engine import HubEngine, Limit

IS_OLD = draughts.__version__.startswith("0.5.")
LIMITS = [Limit(nodes=30), Limit(depth=2), Limit(movetime=0.002), Limit(time=0.06), Limit(time=0.05, inc=2)]
# pydraughts only logs a line that it does not expect.
LOG = logging.handlers.BufferingHandler(sys.maxsize)


def push(board, move):
    board.push(move.board_move if IS_OLD else move)


def random_move(board, dice):
    if IS_OLD:
        return draughts.Move(board, board_move=dice.choice(board.legal_moves()[0]))
    return dice.choice(board.legal_moves())


def ponder(engine, board, result, is_hit):
    """Ponders as lidraughts-bot does: on a thread that a hit or a stop brings back."""
    guess = board.copy()
    push(guess, result.ponder)
    found = []
    thread = threading.Thread(target=lambda: found.append(engine.play(guess, Limit(time=0.1), ponder=True)))
    thread.start()
    engine.ponderhit() if is_hit else engine.stop()
    thread.join()
    return found[0] if is_hit else None


def play(command, variant, parameters, engine_starts):
    engine = HubEngine([command, "hub", "--unknown=1"])
    engine.configure(parameters)
    engine.init()
    engine.ping()
    board = (draughts.Game if IS_OLD else draughts.Board)(variant)
    dice, result, pondered, ponders = random.Random(engine_starts), None, None, 0
    while not board.is_over():
        ply = len(board.move_stack)
        if (ply % 2 == 0) == engine_starts:
            result = pondered or engine.play(board, LIMITS[ply // 2 % len(LIMITS)], ponder=False)
            assert result.info["pv"][1:-1].split()[0] == result.move.hub_move
            assert "score" in result.info
            push(board, result.move)
            continue
        reply, pondered = random_move(board, dice), None
        if result and result.ponder and ponders < 4:
            is_hit = ponders % 2 == 0
            reply = result.ponder if is_hit else reply
            pondered, ponders = ponder(engine, board, result, is_hit), ponders + 1
        push(board, reply)
    engine.stop()
    engine.quit()
    assert engine.p.wait() == 0
    assert ponders > 0 and not LOG.buffer, LOG.buffer
    return len(board.move_stack)


if __name__ == "__main__":
    LOG.setLevel(logging.WARNING)
    logging.getLogger("pydraughts").addHandler(LOG)
    command, variant, parameters = sys.argv[1:]
    plies = [play(command, variant, json.loads(parameters), engine_starts) for engine_starts in (True, False)]
    print(json.dumps(plies))
