"""onnxruntime, fed by the example's own functions, agrees with damzero's kernel and with burn."""

import json
import os
import random
import runpy
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from programs import run

EXAMPLE = Path(__file__).parents[2] / "examples" / "onnx_move.py"
example = runpy.run_path(str(EXAMPLE))
RULE_SETS = (
    "international english canadian russian brazilian spanish portuguese italian czech suicide junior three-move "
    "frisian frysk breakthrough killer antidraughts pool"
)
# The kernel rounds to 16-bit integers, and ONNX keeps floats.
CHANCE_TOLERANCE = 0.007
LOGIT_TOLERANCE = 0.05
TWIN_CAPTURES = "W:WK4,20,39,44:B12,18,28,29,37"


def positions(damzero, variant, squares):
    """Scattered men and kings, few to many, with either side to move."""
    dice, fens = random.Random(variant), [TWIN_CAPTURES] * (squares == 50 and variant != "breakthrough")
    edge = {32: 4, 50: 5, 72: 6}[squares]
    for _ in range(150):
        taken = dice.sample(range(1, squares + 1), dice.randint(2, squares * 2 // 3))
        pieces = [f"K{at}" if dice.random() < 0.2 or not edge < at <= squares - edge else str(at) for at in taken]
        if dice.random() < 0.5:
            # Two camps, so that quiet moves are common too.
            pieces.sort(key=lambda piece: int(piece.lstrip("K")), reverse=dice.random() < 0.5)
        if variant == "breakthrough":
            pieces = [piece for piece in pieces if piece.isdigit()]
        half = len(pieces) // 2
        fens += bool(pieces) * [f"{dice.choice('WB')}:W{','.join(pieces[:half])}:B{','.join(pieces[half:])}"]
    described = map(json.loads, damzero("moves", "--variant", variant, stdin="\n".join(fens)).splitlines())
    return [position["fen"] for position in described if position["moves"]]


def check_agreement(damzero, folder, player, variant, tolerances=(CHANCE_TOLERANCE, LOGIT_TOLERANCE)):
    damzero("export", player, "--variant", variant, "--format", "onnx", "--out", "net.onnx")
    onnx.checker.check_model(folder / "net.onnx", full_check=True)
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "net.onnx", settings)
    indices = {turn: example["square_index"](session, turn) for turn in "WB"}
    fens = positions(damzero, variant, len(indices["W"]))
    batch = np.stack([example["encode"](fen, indices[fen[0]]) for fen in fens])
    outputs = session.run(["wdl", "step", "capture", "victim"], {"planes": batch})

    flags = [word for fen in fens for word in ("--fen", fen)]
    lines = damzero("analyze", "--bot", player, "--variant", variant, "--sims", 0, "--json", *flags).splitlines()
    chances, logits, kinds = [], [], set()
    for fen, line, wdl, *policy in zip(fens, lines, *outputs, strict=True):
        network = json.loads(line)["network"]
        chances += zip([network[key] for key in ("win", "draw", "loss")], wdl, strict=True)
        for entry in network["policy"]:
            logits.append((entry["logit"], example["logit"](entry["move"], indices[fen[0]], *policy)))
            kinds.add((fen[0], min(entry["move"].count("x"), 3)))
    assert len(kinds) == 6, "both sides have steps, single captures and multiple captures"
    for pairs, tolerance in zip([chances, logits], tolerances, strict=True):
        ours, theirs = np.transpose(pairs)
        print(f"{variant}: {len(pairs)} numbers differ by at most {np.abs(ours - theirs).max():.5f}")
        assert ours.std() > 3 * tolerance, "the network says too little to tell"
        np.testing.assert_allclose(theirs, ours, rtol=0, atol=tolerance)
    return session.get_modelmeta().custom_metadata_map


@pytest.mark.parametrize("variant", RULE_SETS.split())
def test_every_rule_set(damzero, tmp_path, variant):
    check_agreement(damzero, tmp_path, "builtin", variant)


@pytest.mark.parametrize(
    ("variant", "width", "hidden", "patterns", "without"),
    [
        ("english", 32, [16], False, []),
        ("italian", 32, [32, 16, 16], True, ["mirrored"]),
        ("international", 96, [48, 16], True, []),
        ("russian", 512, [64], True, ["parts", "opposition"]),
        ("canadian", 256, [16], True, []),
        ("spanish", 128, [32], True, ["mirrored", "surroundings"]),
    ],
)
def test_other_shapes(damzero, tmp_path, variant, width, hidden, patterns, without):
    network = {"width": width, "hidden": hidden, "patterns": patterns}
    changes = [f"--set=network.{key}={json.dumps(value)}" for key, value in network.items()]
    changes += [f"--set=network.{key}=false" for key in without]
    damzero("train", "smoke", "--variant", variant, "--seed", 3, "--out", "run", "--set=rating.share=0", *changes)
    metadata = check_agreement(damzero, tmp_path, "run", variant)
    assert json.loads(metadata["network"]).items() >= network.items()
    assert json.loads(metadata["rules"])["name"] == metadata["variant"] == variant
    assert json.loads(metadata["origin"])["seed"] == 3
    assert metadata["bot_sha256"] in damzero("export", "run", "--out", "bot")


@pytest.mark.parametrize(
    ("variant", "blocks", "hidden"),
    [("italian", 3, [16, 32]), ("international", 2, [16]), ("canadian", 1, [16]), ("frisian", 1, [16])],
)
def test_a_resnet(damzero, tmp_path, variant, blocks, hidden):
    network = {"width": 8, "blocks": blocks, "hidden": hidden}
    changes = [f"--set=network.{key}={json.dumps(value)}" for key, value in network.items()]
    changes += ["--set=selfplay.games=4", "--set=selfplay.simulations=4", "--set=learner.batch_size=32"]
    damzero("train", "resnet", "--variant", variant, "--generations", 1, "--out", "run", *changes)
    # Both sides work in floats.
    metadata = check_agreement(damzero, tmp_path, "run", variant, tolerances=(1e-4, 1e-4))
    assert json.loads(metadata["network"]).items() >= {"kind": "resnet", **network}.items()


def test_the_example_goes_from_a_fen_to_a_move(damzero, binary, tmp_path):
    damzero("export", "builtin", "--variant", "russian", "--out", "net.onnx")
    path = os.path.dirname(binary) + os.pathsep + os.environ["PATH"]
    command = [tmp_path, sys.executable, EXAMPLE, "net.onnx"]
    fen = "B:Wa1,c3,e3,Kh2:Bb8,d6,f6"
    analysis = json.loads(damzero("analyze", "--variant", "russian", "--fen", fen, "--sims", 0, "--json"))
    best = max(analysis["network"]["policy"], key=lambda entry: entry["logit"])["move"]
    assert run(*command, fen, PATH=path).split()[0] == best
    assert "99" in run(*command, "W:W99:B1", status=1, PATH=path)


def test_a_runtime_can_warm_up_on_inputs_that_are_no_position(damzero, tmp_path):
    damzero("export", "builtin", "--format", "onnx", "--out", "net.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "net.onnx")
    noise = np.random.default_rng(1).standard_normal((8, 4, 50))
    for planes in [np.ones_like(noise), noise, np.abs(noise), 255 * noise]:
        (chances,) = session.run(["wdl"], {"planes": planes.astype(np.float32)})
        np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-4)
    for number in [np.nan, np.inf, -np.inf, 1e30]:
        outputs = session.run(None, {"planes": np.full(noise.shape, number, np.float32)})
        assert all(len(output) == len(noise) for output in outputs)
