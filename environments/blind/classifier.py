"""Logistic regression on sets of features: what can be learnt without reading the code."""

import math
import random
from collections import Counter
from collections.abc import Sequence

_EPOCHS = 8
_RATE = 0.1
_BIAS = ""


class Classifier:
    def __init__(self, examples: Sequence[tuple[set[str], bool]]) -> None:
        counts = Counter(feature for features, _ in examples for feature in features)
        self._weights = {feature: 0.0 for feature, count in counts.items() if count > 1}
        self._weights[_BIAS] = 0.0
        rows = [(self._known(features), truth) for features, truth in examples]
        squares = dict.fromkeys(self._weights, 1.0)
        rng = random.Random(0)
        for _ in range(_EPOCHS):
            rng.shuffle(rows)
            for features, truth in rows:
                error = truth - self._probability(features)
                for feature in features:  # AdaGrad
                    squares[feature] += error * error
                    self._weights[feature] += _RATE * error / math.sqrt(squares[feature])

    def probability(self, features: set[str]) -> float:
        return self._probability(self._known(features))

    def _known(self, features: set[str]) -> list[str]:
        return [_BIAS, *sorted(features & self._weights.keys())]

    def _probability(self, features: list[str]) -> float:
        return (1 + math.tanh(sum(map(self._weights.__getitem__, features)) / 2)) / 2
