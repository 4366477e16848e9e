"""The ICM-D3QN update of updates.cpp in PyTorch, on one thread. Prints one JSON object."""

import argparse
import copy
import itertools
import json
import time

import torch
from torch import Tensor, nn
from torch.nn import functional

STATE_SIZE = 18
TERRAIN_BINS = 15
ACTIONS = 9
FEATURES = 10
BATCH_SIZE = 256
REPLAY_SIZE = 1_000_000
TARGET_PERIOD = 200
LEARNING_RATE = 5e-4
DISCOUNT = 0.97
CURIOSITY_SCALE = 0.1
FORWARD_WEIGHT = 0.8
INVERSE_WEIGHT = 0.2


def mlp(*sizes: int, activate_last: bool = False) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in itertools.pairwise(sizes):
        layers += [nn.Linear(inputs, outputs), nn.LeakyReLU(inplace=True)]
    return nn.Sequential(*(layers if activate_last else layers[:-1]))


class QNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.terrain = mlp(TERRAIN_BINS, 32, 4, activate_last=True)
        self.head = mlp(4 + STATE_SIZE - TERRAIN_BINS, 16, 1 + ACTIONS)

    def forward(self, states: Tensor) -> Tensor:
        terrain = self.terrain(states[:, :TERRAIN_BINS])
        outputs: Tensor = self.head(torch.cat([terrain, states[:, TERRAIN_BINS:]], 1))
        advantages = outputs[:, 1:]
        return outputs[:, :1] + advantages - advantages.mean(1, keepdim=True)


class Losses(nn.Module):
    """All losses in one graph, so that one backward pass and one optimiser step serve."""

    def __init__(self) -> None:
        super().__init__()
        self.online = QNetwork()
        self.target = copy.deepcopy(self.online).requires_grad_(False)
        self.encoder = mlp(STATE_SIZE, 32, 64, FEATURES)
        self.forward_model = mlp(FEATURES + ACTIONS, 32, FEATURES)
        self.inverse_model = mlp(2 * FEATURES, 32, ACTIONS)

    def forward(self, rows: Tensor) -> Tensor:
        states, next_states, chosen, rewards, continues = torch.split(
            rows, [STATE_SIZE, STATE_SIZE, ACTIONS, 1, 1], 1
        )
        features, next_features = self.encoder(torch.cat([states, next_states])).chunk(2)
        predicted = self.forward_model(torch.cat([features, chosen], 1))
        surprises = (predicted - next_features.detach()).square().mean(1, keepdim=True)
        logits = self.inverse_model(torch.cat([features, next_features], 1))
        with torch.no_grad():
            picked = self.online(next_states).argmax(1, keepdim=True)
            future = self.target(next_states).gather(1, picked)
            targets = rewards + CURIOSITY_SCALE * surprises + DISCOUNT * continues * future
        values = (self.online(states) * chosen).sum(1, keepdim=True)
        loss: Tensor = (
            functional.mse_loss(values, targets)
            + FORWARD_WEIGHT * surprises.mean()
            + INVERSE_WEIGHT * functional.cross_entropy(logits, chosen)
        )
        return loss


def random_replay() -> Tensor:
    """One row a transition, so that sampling is a single gather."""
    states = torch.randn(REPLAY_SIZE, STATE_SIZE)
    next_states = states + 0.1 * torch.randn_like(states)
    chosen = torch.eye(ACTIONS)[torch.randint(ACTIONS, (REPLAY_SIZE,))]
    rewards = 2 * torch.rand(REPLAY_SIZE, 1) - 1
    continues = (torch.rand(REPLAY_SIZE, 1) > 0.02).float()
    return torch.cat([states, next_states, chosen, rewards, continues], 1)


class Learner:
    def __init__(self, compiled: bool = False) -> None:
        self.replay = random_replay()
        self.model = Losses()
        self.loss_of = torch.compile(self.model) if compiled else self.model
        learned = [parameter for parameter in self.model.parameters() if parameter.requires_grad]
        self.optimizer = torch.optim.Adam(learned, lr=LEARNING_RATE, fused=True)
        self.updates = 0

    def update(self) -> None:
        self.optimizer.zero_grad()
        rows = self.replay.index_select(0, torch.randint(REPLAY_SIZE, (BATCH_SIZE,)))
        self.loss_of(rows).backward()
        self.optimizer.step()
        self.updates += 1
        if self.updates % TARGET_PERIOD == 0:
            self.model.target.load_state_dict(self.model.online.state_dict())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compile", action="store_true", help="use torch.compile")
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(1)
    learner = Learner(parser.parse_args().compile)
    for updates in (TARGET_PERIOD, 1000):  # The first warm up, and compile if asked to.
        start = time.process_time()
        for _ in range(updates):
            learner.update()
    print(json.dumps({"updates_per_second": updates / (time.process_time() - start)}))


if __name__ == "__main__":
    main()
