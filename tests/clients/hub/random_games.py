"""Random games in which pydraughts 0.6 and `damzero moves` must agree on every list of moves and on the result.

Usage: random_games.py DAMZERO RULE_SET GAMES. Prints the plies.
"""

import json
import random
import subprocess
import sys

from draughts.core.game import BLACK, WHITE, Game

RESULTS = {WHITE: "W", BLACK: "B", 0: "draw", None: None}


class QuickGame(Game):
    def get_moves(self):
        """pydraughts copies the game for each move to see if it goes on, which a step never does."""
        if self.board.get_possible_capture_moves(self._not_added_capture):
            return super().get_moves()
        steps = self.get_possible_moves()
        return [[step] for step in steps], [[None] for _ in steps]


def by_name(routes, captures):
    """The moves by their canonical names."""
    named = {}
    for route, victims in zip(routes, captures, strict=True):
        ends = [route[0][0], route[-1][1]]
        name = "-".join(map(str, ends)) if victims == [None] else "x".join(map(str, ends + sorted(victims)))
        named[name] = route
    return named


def play(ask, rule_set, dice):
    """Returns the plies of one game."""
    game = QuickGame(rule_set)
    line = game.get_li_fen()
    # Frisian kings may wander for ever.
    while game.consecutive_noncapture_king_moves < 100:
        ours = ask(line)
        result = RESULTS[game.get_winner()]
        assert ours["result"] == result, (line, ours, result)
        if result:
            break
        theirs = by_name(*game.legal_moves())
        assert sorted(theirs) == ours["moves"], (line, ours, sorted(theirs))
        chosen = dice.choice(ours["moves"])
        game.push(theirs[chosen])
        line += " " + chosen
    return len(game.move_stack)


def main(binary, rule_set, games):
    command = [binary, "moves", "--variant", rule_set]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as damzero:

        def ask(line):
            print(line, file=damzero.stdin, flush=True)
            return json.loads(damzero.stdout.readline())

        print(sum(play(ask, rule_set, random.Random(seed)) for seed in range(int(games))))


if __name__ == "__main__":
    main(*sys.argv[1:])
