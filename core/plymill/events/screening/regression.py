"""Logistic regression, and the little algebra that it needs: too little to be worth NumPy."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import mul

Vector = Sequence[float]
Matrix = Sequence[Vector]

MAX_STEPS = 25
# Newton's method doubles its correct digits with each step, so the error is far below the step.
LAST_STEP = 1e-3


@dataclass(frozen=True, slots=True)
class Prior:
    """What is thought of each weight beforehand. It keeps small fits sensible."""

    means: Vector
    #: One over the variances.
    precisions: Vector


def dot(left: Iterable[float], right: Iterable[float]) -> float:
    return float(sum(map(mul, left, right)))


def logistic(logit: float) -> float:
    # Equal to 1 / (1 + e^(-x)), but nothing can overflow it.
    return (1 + math.tanh(logit / 2)) / 2


def times(matrix: Matrix, vector: Vector) -> list[float]:
    return [dot(row, vector) for row in matrix]


def outer_sum(rows: Matrix, weights: Vector, ridge: Vector) -> list[list[float]]:
    """Return the weighted sum of each row times itself, with *ridge* added on the diagonal."""
    columns = list(zip(*rows, strict=True))
    total = [[0.0] * len(columns) for _ in columns]
    for i, column in enumerate(columns):
        weighted = list(map(mul, column, weights))
        for j in range(i + 1):
            total[i][j] = total[j][i] = dot(weighted, columns[j])
        total[i][i] += ridge[i]
    return total


def inverse(matrix: Matrix) -> list[list[float]]:
    """Invert a positive definite *matrix*, which needs no pivoting.

    >>> inverse([[2.0, 1.0], [1.0, 1.0]])
    [[1.0, -1.0], [-1.0, 2.0]]
    """
    size = len(matrix)
    rows = [[*row, *(float(i == j) for j in range(size))] for i, row in enumerate(matrix)]
    for i in range(size):
        pivot = [value / rows[i][i] for value in rows[i]]
        rows = [[a - row[i] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[i] = pivot
    return [row[size:] for row in rows]


def fit_logistic(
    rows: Matrix, outcomes: Vector, prior: Prior, start: Vector | None = None
) -> tuple[list[float], list[list[float]]]:
    """Return the weights that predict *outcomes* from 0 to 1, and the inverse Hessian."""
    columns = list(zip(*rows, strict=True))
    weights = list(start or prior.means)
    for _ in range(MAX_STEPS):
        means = [logistic(dot(weights, row)) for row in rows]
        errors = [outcome - mean for outcome, mean in zip(outcomes, means, strict=True)]
        slope = [
            dot(column, errors) - prior.precisions[i] * (weights[i] - prior.means[i])
            for i, column in enumerate(columns)
        ]
        inverse_hessian = inverse(
            outer_sum(rows, [mean * (1 - mean) for mean in means], prior.precisions)
        )
        step = times(inverse_hessian, slope)
        weights = [weight + change for weight, change in zip(weights, step, strict=True)]
        if max(map(abs, step)) < LAST_STEP:
            break
    return weights, inverse_hessian
