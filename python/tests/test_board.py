import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from conftest import random_game, reference

import damzero
from damzero import Board, Rules


def perft(board, depth):
    if depth == 1:
        return len(board.legal_moves())
    total = 0
    for move in board.legal_moves():
        board.push(move.action)
        total += perft(board, depth - 1)
        board.pop()
    return total


def test_actions_give_the_published_move_counts_in_every_rule_set():
    rows = [row for row in reference("perft.tsv") if 0 < int(row["nodes"]) < 2000]
    assert {row["variant"] for row in rows} == set(damzero.VARIANTS) and len(damzero.VARIANTS) == 18
    for row in rows:
        assert perft(Board(row["variant"], row["fen"]), int(row["depth"])) == int(row["nodes"]), row


def test_moves_are_those_of_the_reference():
    for row in reference("moves.tsv"):
        moves = Board(row["variant"], row["fen"]).legal_moves()
        assert sorted(move.canonical for move in moves) == sorted(row["moves"].split()), row
        for move in moves:
            assert [move.start, move.end, *move.victims] == list(map(int, move.canonical.replace("-", "x").split("x")))


@pytest.mark.parametrize("variant", damzero.VARIANTS)
def test_a_game_survives_text_and_pickle(variant):
    for board in random_game(variant, 1):
        assert Board(variant, board.fen()).pieces() == board.pieces()
        # In these, squares are numbered in another order than that of the planes.
        if variant not in ("italian", "spanish", "portuguese"):
            letters, view = ("wWbB", 1) if board.turn == "white" else ("bBwW", -1)
            seen = np.argwhere(board.observation()[:, ::view])
            assert {square + 1: letters[plane] for plane, square in seen} == board.pieces()
    (record,) = damzero.parse_pdn(board.pdn(White="Zoë"))
    assert (record.board.history, record.result, record.tags["White"]) == (board.history, board.outcome, "Zoë")
    again = Board(variant)
    for move in board.history:
        assert again.push(str(move)) == move == pickle.loads(pickle.dumps(move))
    assert again == board == pickle.loads(pickle.dumps(board)) == copy.deepcopy(board)
    again.pop()
    assert again != board and again.outcome is None


def test_draw_rules_apply():
    board = Board("english", "W:WK32:BK1")
    for text in ["32-27", "1-6", "27-32", "6-1"] * 2:
        assert board.outcome is None
        board.push(text)
    assert (board.outcome, board.draw_reason) == ("draw", "repetition")


def test_observations_are_seen_from_the_side_to_move():
    board = Board("english", "B:W21,K30:B1,K8")
    assert board.pieces() == {1: "b", 8: "B", 21: "w", 30: "W"}
    assert np.argwhere(board.observation()).tolist() == [[0, 31], [1, 24], [2, 11], [3, 2]]
    assert board.push("1-5").action == 31 * 32 + 27
    assert np.argwhere(board.observation()).tolist() == [[0, 20], [1, 29], [2, 4], [3, 7]]
    drawn = [[at for at, letter in enumerate(line[::2]) if letter in "wWbB"] for line in str(board).splitlines()]
    assert [np.flatnonzero(row).tolist() for row in damzero.to_grid(board.observation()).sum(axis=0)] == drawn


def test_house_rules_and_a_position_with_more_moves_than_actions():
    Path("wide.toml").write_text("base = 'russian'\nboard_size = 12\nnotation = 'numeric'")
    rules = pickle.loads(pickle.dumps(Rules(Path("wide.toml"))))
    assert (rules.name, rules.size, rules.observation_shape, rules.num_actions) == ("wide", 12, (4, 72), 5184)
    board = Board(rules, "W:WK1,K3,K6,K7,K31,K42,K66,K70,K72:B8-12,20,21,23,24,27,32,34,36,40,44,45,47,48,56-61,K67")
    with pytest.raises(ValueError, match="40632 legal moves"):
        board.action_mask()
    board.push(board.legal_moves()[-1])
    assert board.turn == "black"


@pytest.mark.parametrize(
    ("move", "error", "words"),
    [
        ("11-18", ValueError, "the legal moves are"),
        ("", ValueError, "not a legal move"),
        (0, ValueError, "action 0 is illegal"),
        (-1, ValueError, "action -1 is illegal"),
        (10**30, ValueError, "is illegal"),
        (1.5, TypeError, "not a move"),
        (None, TypeError, "not a move"),
        (Board().legal_moves()[0], ValueError, "not a legal move"),
    ],
)
def test_a_bad_move_changes_nothing(move, error, words):
    board = Board("checkers")
    with pytest.raises(error, match=words):
        board.push(move)
    assert board == Board("english")


def test_bad_names_and_files():
    Path("bad.toml").write_text("base = 'english'\nboard_size = 9")
    Path("games.pdn").write_bytes('[White "Zoë Müller"] 1. 32-28 *\n[White "b"] 1. 32-21 *'.encode("latin-1"))
    for call, error, words in [
        (lambda: Board("englsh"), ValueError, "english"),
        (lambda: Board(8), TypeError, "not a rule set"),
        (lambda: Board("bad.toml"), ValueError, "board_size"),
        (lambda: Board("english", "W:W33:B1"), ValueError, "33"),
        (Board().pop, IndexError, "no move"),
        (lambda: damzero.to_grid(np.zeros((4, 33))), ValueError, "33"),
        (lambda: damzero.read_pdn("none.pdn"), FileNotFoundError, "none.pdn"),
        (lambda: damzero.read_pdn("games.pdn"), ValueError, "games.pdn: game 2, line 2"),
    ]:
        with pytest.raises(error, match=words):
            call()
    with pytest.warns(UserWarning, match="game 2"):
        (record,) = damzero.read_pdn("games.pdn", strict=False)
    assert record.tags["White"] == "Zoë Müller"
