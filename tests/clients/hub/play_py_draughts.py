"""Whole games through py-draughts, which referees them and raises on a move that it finds illegal.

Usage: play_py_draughts.py ENGINE BOARD_CLASS. Prints the length of each game.
"""

import json
import random
import sys

import draughts


def play(engine, board, engine_starts):
    dice, ply = random.Random(engine_starts), 0
    engine.new_game()
    while not board.game_over:
        if (ply % 2 == 0) == engine_starts:
            engine.depth_limit = 2 if ply % 4 < 2 else None
            move, score = engine.get_best_move(board, with_evaluation=True)
            assert abs(score) < 100
        else:
            move = dice.choice(list(board.legal_moves))
        board.push(move)
        ply += 1
    assert engine.ping()
    return ply


if __name__ == "__main__":
    command, board_class = sys.argv[1:]
    with draughts.HubEngine(command, time_limit=0.002) as engine:
        assert engine.info.name == "damzero" and "variant" in engine.params
        plies = [play(engine, getattr(draughts, board_class)(), engine_starts) for engine_starts in (True, False)]
    print(json.dumps(plies))
