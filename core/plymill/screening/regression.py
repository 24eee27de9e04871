"""Logistic regression, and the little algebra that it needs: too little to be worth NumPy."""

import math
from collections.abc import Iterable, Sequence
from operator import mul

Vector = Sequence[float]
Matrix = Sequence[Vector]

# Each weight is thought beforehand to be within about 1 of zero, which keeps small fits finite.
PRIOR_PRECISION = 1.0
MAX_STEPS = 25
# Newton's method doubles its correct digits with each step, so the error is far below the step.
LAST_STEP = 1e-3


def dot(left: Iterable[float], right: Iterable[float]) -> float:
    return float(sum(map(mul, left, right)))


def logistic(logit: float) -> float:
    # Equal to 1 / (1 + e^(-x)), but nothing can overflow it.
    return (1 + math.tanh(logit / 2)) / 2


def times(matrix: Matrix, vector: Vector) -> list[float]:
    return [dot(row, vector) for row in matrix]


def outer_sum(rows: Matrix, weights: Vector, ridge: float = 0.0) -> list[list[float]]:
    """Return the weighted sum of each row times itself, with *ridge* added on the diagonal."""
    columns = list(zip(*rows, strict=True))
    total = [[0.0] * len(columns) for _ in columns]
    for i, column in enumerate(columns):
        weighted = list(map(mul, column, weights))
        for j in range(i + 1):
            total[i][j] = total[j][i] = dot(weighted, columns[j])
        total[i][i] += ridge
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
    rows: Matrix, outcomes: Vector, start: Vector | None = None
) -> tuple[list[float], list[list[float]]]:
    """Return the weights that predict *outcomes* from 0 to 1, and the inverse of the curvature."""
    columns = list(zip(*rows, strict=True))
    weights = list(start or [0.0] * len(columns))
    for _ in range(MAX_STEPS):
        means = [logistic(dot(weights, row)) for row in rows]
        errors = [outcome - mean for outcome, mean in zip(outcomes, means, strict=True)]
        slope = [
            dot(column, errors) - PRIOR_PRECISION * weight
            for column, weight in zip(columns, weights, strict=True)
        ]
        flatness = inverse(outer_sum(rows, [mean * (1 - mean) for mean in means], PRIOR_PRECISION))
        step = times(flatness, slope)
        weights = [weight + change for weight, change in zip(weights, step, strict=True)]
        if max(map(abs, step)) < LAST_STEP:
            break
    return weights, flatness
