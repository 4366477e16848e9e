"""NuBot on the paper's 33.7 degree stairs in Pymunk, as a Gymnasium environment.

It is as quick as Pymunk allows: no callback into Python, and nothing between the steps of one
decision. So its belts only approximate Grouser's, and it has no sensor errors.
"""

import itertools
import math
from typing import Any

import gymnasium
import numpy as np
import pymunk
from numpy.typing import NDArray

Floats = NDArray[np.float32]

STEP, ITERATIONS = 0.025, 12  # As cheapest_chipmunk.
LENGTH, RADIUS, FLIPPER = 0.552, 0.091, 0.336
SPEED, MAX_RATE, MAX_ANGLE = 0.15, math.radians(25), math.radians(80)
START, GOAL, TIME_LIMIT = -1.0, 2.0, 40
STAIRS = [(0.3 * i, 0.2 * (i + top)) for i in range(5) for top in (0, 1)]
GROUND = np.array([(-20, 0), *STAIRS, (20, 1)])
# The area under the ground, from which any cell's mean height follows.
AREAS = np.append(0, np.cumsum(np.diff(GROUND[:, 0]) * GROUND[1:, 1]))


class PymunkStairs(gymnasium.Env[Floats, Floats]):
    """The observation is `inputs` - 3 heights, the flippers' angles and the pitch."""

    def __init__(self, inputs: int, period: float) -> None:
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (inputs,))
        self.action_space = gymnasium.spaces.Box(-1, 1, (2,))
        self.period = period
        self.edges = np.linspace(-1.1, 1.1, inputs - 2)
        self.space = pymunk.Space()
        self.space.gravity = (0, -9.81)
        self.space.iterations = ITERATIONS
        self.space.collision_slop = 1e-3
        for start, end in itertools.pairwise(GROUND.tolist()):
            face = pymunk.Segment(self.space.static_body, start, end, 0)
            face.friction = 1
            self.space.add(face)
        self.belts: list[pymunk.Segment] = []
        self.chassis = self.add_part(35, 1.7, -LENGTH / 2, LENGTH / 2)
        self.flippers = [self.add_part(5, 0.06, 0, out * FLIPPER) for out in (1, -1)]
        self.motors = [pymunk.SimpleMotor(self.chassis, one, 0) for one in self.flippers]
        for out, flipper, motor in zip((1, -1), self.flippers, self.motors, strict=True):
            motor.max_force = 200
            hinge = pymunk.PivotJoint(self.chassis, flipper, (out * LENGTH / 2, 0), (0, 0))
            self.space.add(hinge, motor)
        self.time = self.x = self.pitch = 0.0
        self.angles = [0.0, 0.0]

    def add_part(self, mass: float, inertia: float, start: float, end: float) -> pymunk.Body:
        body = pymunk.Body(mass, inertia)
        body.center_of_gravity = ((start + end) / 2, 0)
        belt = pymunk.Segment(body, (start, 0), (end, 0), RADIUS)
        belt.friction = 1.5
        belt.filter = pymunk.ShapeFilter(group=1)
        self.space.add(body, belt)
        self.belts.append(belt)
        return body

    def observe(self) -> Floats:
        self.x, z = self.chassis.position
        self.pitch = self.chassis.angle
        self.angles = [self.flippers[0].angle - self.pitch, self.pitch - self.flippers[1].angle]
        areas = np.interp(self.edges + self.x, GROUND[:, 0], AREAS)
        observation = np.empty(len(areas) + 2, np.float32)
        observation[:-3] = (areas[1:] - areas[:-1]) / (self.edges[1] - self.edges[0]) - z
        observation[-3:] = (*self.angles, self.pitch)
        return observation

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        places = ((0, 0), (LENGTH / 2, math.radians(45)), (-LENGTH / 2, 0))
        for body, (x, angle) in zip((self.chassis, *self.flippers), places, strict=True):
            body.angle, body.position = angle, (START + x, RADIUS)
            body.velocity, body.angular_velocity = (0, 0), 0
        self.time = 0
        return self.observe(), {}

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        x, pitch = self.x, self.pitch
        for out, motor, angle, share in zip(
            (1, -1), self.motors, self.angles, action.tolist(), strict=True
        ):
            goal = min(max(angle + share * MAX_RATE * self.period, -MAX_ANGLE), MAX_ANGLE)
            motor.rate = -out * (goal - angle) / self.period
        for belt, angle in zip(self.belts, (0, self.angles[0], -self.angles[1]), strict=True):
            along = pitch + angle
            belt.surface_velocity = (-SPEED * math.cos(along), -SPEED * math.sin(along))
        for _ in range(round(self.period / STEP)):
            self.space.step(STEP)
        self.time += self.period
        observation = self.observe()
        ended = self.x > GOAL or abs(self.pitch) > math.radians(60)
        reward = self.x - x - abs(self.pitch - pitch)
        return observation, reward, ended, self.time >= TIME_LIMIT, {}
