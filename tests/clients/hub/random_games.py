"""Random games in which pydraughts 0.6 and `damzero moves` must agree on every list of moves and on the result.

Usage: random_games.py DAMZERO RULE_SET GAMES. Prints the plies, and how often each known difference came up.
"""

import collections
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


def best_by_the_book(game):
    """The frisian captures that are legal when a king is worth just under two men. pydraughts counts 1.501."""
    named = by_name(*game.get_moves())
    pieces = {piece.position: piece for piece in game.board.searcher.uncaptured_pieces}

    def merit(name):
        piece, _, *victims = (pieces.get(int(square)) for square in name.split("x"))
        return sum(199 if victim.king else 100 for victim in victims), piece.king

    best = max(map(merit, named))
    return {name: route for name, route in named.items() if merit(name) == best}


def play(ask, rule_set, dice, counts):
    game = QuickGame(rule_set)
    line = game.get_li_fen()
    is_frisian = rule_set in ("frisian", "frysk")
    # Frisian kings may wander for ever.
    while game.consecutive_noncapture_king_moves < 100:
        ours = ask(line)
        result = RESULTS[game.get_winner()]
        theirs = {} if result else by_name(*game.legal_moves())
        if is_frisian and not result and not theirs:
            counts["every move is barred, which pydraughts does not call a loss"] += 1
            result = "B" if game.whose_turn() == WHITE else "W"
        assert ours["result"] == result, (line, ours, result)
        if result:
            return
        if is_frisian and sorted(theirs) != ours["moves"] and "x" in min(theirs):
            counts["the value of several kings"] += 1
            theirs = best_by_the_book(game)
        assert sorted(theirs) == ours["moves"], (line, ours, sorted(theirs))
        chosen = dice.choice(ours["moves"])
        game.push(theirs[chosen])
        line += " " + chosen
        counts["plies"] += 1


def main(binary, rule_set, games):
    command = [binary, "moves", "--variant", rule_set]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as damzero:

        def ask(line):
            print(line, file=damzero.stdin, flush=True)
            return json.loads(damzero.stdout.readline())

        counts = collections.Counter()
        for seed in range(int(games)):
            play(ask, rule_set, random.Random(seed), counts)
    print(json.dumps(counts))


if __name__ == "__main__":
    main(*sys.argv[1:])
