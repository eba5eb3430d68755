"""From a FEN to a move, with a network from `damzero export --format onnx`.

    pip install numpy onnxruntime
    python onnx_move.py my-bot.onnx W:W31-50:B1-20

It plays the move that the policy likes best, with no search. The legal moves come from `damzero moves`.
For house rules, name their file as a third argument.
"""

import json
import re
import subprocess
import sys

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def encode(fen: str, index: dict[int, int]) -> Floats:
    """The planes of a canonical FEN: the mover's men and kings, then the opponent's."""
    turn, *sides = fen.split(":")[:3]
    planes = np.zeros((4, len(index)), np.float32)
    for side in sides:
        for king, number in re.findall(r"(K?)(\d+)", side):
            planes[2 * (side[0] != turn) + bool(king), index[int(number)]] = 1
    return planes


def logit(move: str, index: dict[int, int], step: Floats, capture: Floats, victim: Floats) -> float:
    """The logit of a canonical move: FROM-TO, or FROMxTOxVICTIM..."""
    start, end, *victims = (index[int(number)] for number in re.split("[-x]", move))
    return float(capture[start, end] + victim[victims].sum() if victims else step[start, end])


def square_index(session: onnxruntime.InferenceSession, turn: str) -> dict[int, int]:
    """Each square number's place in the tensors, when `turn` is to move."""
    numbers = json.loads(session.get_modelmeta().custom_metadata_map["squares"])[turn]
    return {number: place for place, number in enumerate(numbers)}


def main(model: str, fen: str, variant: str | None = None) -> None:
    session = onnxruntime.InferenceSession(model)
    command = ["damzero", "moves", "--variant", variant or session.get_modelmeta().custom_metadata_map["variant"]]
    answer = subprocess.run(command, input=fen, check=False, capture_output=True, text=True)
    position = json.loads(answer.stdout or "{}")
    if not position.get("moves"):
        sys.exit(position.get("error") or answer.stderr or "there is no legal move")

    index = square_index(session, position["fen"][0])
    planes = encode(position["fen"], index)
    outputs = session.run(["wdl", "step", "capture", "victim"], {"planes": planes[np.newaxis]})
    (win, draw, loss), step, capture, victim = (output[0] for output in outputs)
    best = max(position["moves"], key=lambda move: logit(move, index, step, capture, victim))
    print(f"{best} (win {win:.0%}, draw {draw:.0%}, loss {loss:.0%})")


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(*sys.argv[1:])
