"""Trains a PyTorch model by damzero's self-play, on a GPU if there is one, and rates it against the built-in bot.

    pip install torch
    python own_model.py --variant english --generations 30

The same command resumes from the file that it saves after each generation.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

import damzero

Floats = NDArray[np.float32]

DEVICE = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
BATCH_SIZE = 512
REUSE = 3
WINDOW_GENERATIONS = 4


class Network(nn.Module):
    """Put your own here. It gives logits for a win, a draw and a loss, and for each action."""

    def __init__(self, rules: damzero.Rules, width: int = 256) -> None:
        super().__init__()
        planes, squares = rules.observation_shape
        self.body = nn.Sequential(
            nn.Flatten(), nn.Linear(planes * squares, width), nn.ReLU(), nn.Linear(width, 64), nn.ReLU()
        )
        self.value = nn.Linear(64, 3)
        self.policy = nn.Linear(64, rules.num_actions)

    def forward(self, observations: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        hidden = self.body(observations)
        return self.value(hidden), self.policy(hidden)

    @torch.no_grad()
    def predict(self, observations: Floats) -> tuple[Floats, Floats]:
        wdl, logits = self(torch.from_numpy(observations).to(DEVICE))
        return wdl.softmax(1).cpu().numpy(), logits.cpu().numpy()


def learn(network: Network, optimiser: torch.optim.Optimizer, batch: damzero.Batch) -> float:
    arrays = batch.observations, batch.action_masks, batch.policies, batch.wdl
    observations, masks, policies, results = (torch.from_numpy(array).to(DEVICE) for array in arrays)
    wdl, logits = network(observations)
    policy_loss = nn.functional.cross_entropy(logits.masked_fill(~masks, -1e9), policies)
    loss = policy_loss + 5 * nn.functional.cross_entropy(wdl, results)
    optimiser.zero_grad()
    torch.autograd.backward(loss)
    optimiser.step()
    return loss.item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--variant", default="english")
    parser.add_argument("--generations", type=int, default=30)
    parser.add_argument("--games", type=int, default=512, help="in each generation")
    parser.add_argument("--out", type=Path, default=Path("own-model.pt"))
    arguments = parser.parse_args()

    torch.manual_seed(1)
    rules = damzero.Rules(arguments.variant)
    network = Network(rules).to(DEVICE)
    optimiser = torch.optim.AdamW(network.parameters(), lr=0.003)
    agent = damzero.Agent(network.predict, rules)
    done, window = 0, list[damzero.Replay]()
    if arguments.out.exists():
        # The rows are a pickle, so load only files of your own.
        done, window, weights, moments = torch.load(arguments.out, DEVICE, weights_only=False)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)

    for generation in range(done + 1, arguments.generations + 1):
        fresh = agent.self_play(arguments.games, generation=generation)
        window = [*window, fresh][-WINDOW_GENERATIONS:]
        rows = sum(window[1:], window[0])
        steps = 1 + REUSE * len(fresh) // BATCH_SIZE
        draws = np.random.default_rng(generation).integers(len(rows), size=(steps, BATCH_SIZE))
        loss = np.mean([learn(network, optimiser, rows[drawn]) for drawn in draws])
        draft = arguments.out.with_suffix(".draft")
        torch.save((generation, window, network.state_dict(), optimiser.state_dict()), draft)
        draft.replace(arguments.out)
        print(f"generation {generation}: {len(fresh)} rows, loss {loss:.3f}", flush=True)

    for player in damzero.rate([agent, "alphabeta:2", "builtin"], variant=rules, games=40)["players"]:
        print(
            player["name"],
            *(f"{key} {player[key]:+.0f}" for key in ("elo", "elo_low", "elo_high") if player[key] is not None),
        )


if __name__ == "__main__":
    main()
