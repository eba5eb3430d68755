"""Trains a PyTorch model, on a GPU if there is one, and rates it. The same command resumes.

pip install torch
python own_model.py [GENERATIONS]
"""

import sys
from typing import Any, BinaryIO

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn.functional import cross_entropy

import damzero

DEVICE = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


class Mlp(damzero.Model):
    def __init__(self, rules: damzero.Rules, config: dict[str, Any]) -> None:
        torch.manual_seed(config["seed"])
        planes, squares = rules.observation_shape
        body = nn.Flatten(), nn.Linear(planes * squares, 256), nn.ReLU(), nn.Linear(256, 64), nn.ReLU()
        # The outputs are the logits of a win, a draw and a loss, the plies left, and the logits of the actions.
        self.sizes = [3, 1, rules.num_actions]
        self.network = nn.Sequential(*body, nn.Linear(64, sum(self.sizes))).to(DEVICE)
        self.optimiser = torch.optim.AdamW(self.network.parameters())

    @torch.no_grad()
    def evaluate(self, observations: NDArray[np.float32]) -> tuple[torch.Tensor, torch.Tensor]:
        wdl, _, logits = self.network(torch.from_numpy(observations).to(DEVICE)).cpu().split(self.sizes, 1)
        return wdl.softmax(1), logits

    def learn(self, batch: damzero.Batch, learning_rate: float) -> dict[str, float]:
        arrays = batch.observations, batch.action_masks, batch.policies, batch.wdl, batch.plies_left
        observations, masks, policies, results, plies_left = (torch.from_numpy(it).to(DEVICE) for it in arrays)
        wdl, length, logits = self.network(observations).split(self.sizes, 1)
        length_loss = ((length[:, 0] - plies_left / 100).square() * (plies_left >= 0)).mean()
        loss = cross_entropy(logits.masked_fill(~masks, -1e9), policies) + 5 * cross_entropy(wdl, results)
        self.optimiser.param_groups[0]["lr"] = learning_rate
        self.optimiser.zero_grad()
        torch.autograd.backward(loss + length_loss)
        self.optimiser.step()
        return {"length_loss": length_loss.item()}

    def save(self, file: BinaryIO) -> None:
        torch.save((self.network.state_dict(), self.optimiser.state_dict()), file)

    def load(self, file: BinaryIO) -> None:
        weights, moments = torch.load(file, DEVICE)
        self.network.load_state_dict(weights)
        self.optimiser.load_state_dict(moments)


if __name__ == "__main__":
    generations = int(sys.argv[1]) if sys.argv[1:] else 100
    run = damzero.train(model=Mlp, variant="english", out="runs/mlp", generations=generations)
    print(f"It scores {damzero.evaluate(run, 'alphabeta:2', games=40, simulations=24).score:.0%} against alphabeta:2.")
