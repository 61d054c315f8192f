"""The module `random` as a game sees it. docs/stream.md defines each draw, which is frozen."""

import copy
import itertools
import math
import random as real
import statistics
from collections.abc import Sequence
from typing import Any

from pipeline.rules.draws import current
from pipeline.rules.uniform import Uniform

__all__ = real.__all__
random = Uniform
Random, SystemRandom = real.Random, real.SystemRandom  # a game that uses these is refused
getstate, setstate, randbytes = real.getstate, real.setstate, real.randbytes
_play = current.get


def __dir__() -> list[str]:
    return __all__


def seed(a: object = None, version: int = 2) -> None:
    """Does nothing, since the seed is the experiment's."""


def randint(a: Any, b: Any) -> Any:
    return a + _play().below(b - a + 1)


def randrange(start: Any, stop: Any = None, step: Any = 1) -> Any:
    if stop is None:
        return _play().below(start)
    return start + step * _play().below(-((start - stop) // step))


def getrandbits(k: int) -> Any:
    return randrange(1 << k)


def choice(seq: Sequence[Any]) -> Any:
    if not (size := len(seq)):
        raise IndexError("Cannot choose from an empty sequence")
    return seq[_play().below(size)]


def choices(population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1) -> Any:
    if cum_weights is not None:
        weights = [high - low for low, high in itertools.pairwise([0, *cum_weights])]
    if weights is None:
        return [choice(population) for _ in range(k)]
    if len(faces := dict(enumerate(weights))) != len(population):
        raise ValueError("The number of weights does not match the population")
    return [population[_play().roll(1, faces=faces)[0]] for _ in range(k)]


def shuffle(x: Any) -> None:
    if type(x) is list:
        x[:] = _play().shuffle(x)
    else:
        for place, card in enumerate(_play().shuffle(copy.copy(x))):
            x[place] = card


def sample(population: Any, k: int, *, counts: Any = None) -> list[Any]:
    if not isinstance(population, Sequence):
        raise TypeError("Population must be a sequence. For dicts or sets, use sorted(d).")
    if counts is not None:
        population = [x for x, n in zip(population, counts, strict=True) for _ in range(n)]
    if not 0 <= k <= (size := len(population)):
        raise ValueError("Sample larger than population or is negative")
    hand, swapped = [], dict[int, int]()
    for place in range(k):
        other = place + _play().below(size - place)
        hand.append(population[swapped.get(other, other)])
        swapped[other] = swapped.get(place, place)
    return hand


def binomialvariate(n: int = 1, p: float = 0.5) -> int:
    return sum(random() < p for _ in range(n))


def uniform(a: float, b: float) -> Any:
    number = Uniform()
    number.bounds = min(a, b), max(a, b)
    return number


def triangular(low: float = 0.0, high: float = 1.0, mode: float | None = None) -> float:
    u, peak = _play().fraction(), 0.5 if mode is None else (mode - low) / (high - low or 1)
    share = math.sqrt(u * peak) if u < peak else 1 - math.sqrt((1 - u) * (1 - peak))
    return low + (high - low) * share


def normalvariate(mu: float = 0.0, sigma: float = 1.0) -> float:
    return mu + sigma * statistics.NormalDist().inv_cdf(_play().fraction())


gauss = normalvariate


def lognormvariate(mu: float, sigma: float) -> float:
    return math.exp(normalvariate(mu, sigma))


def expovariate(lambd: float = 1.0) -> float:
    return -math.log1p(-_play().fraction()) / lambd


def paretovariate(alpha: float) -> float:
    return math.exp(expovariate(alpha))


def weibullvariate(alpha: float, beta: float) -> float:
    return alpha * math.pow(expovariate(), 1 / beta)


def gammavariate(alpha: float, beta: float) -> float:
    return _quantile("gamma", alpha, 0, beta)


def betavariate(alpha: float, beta: float) -> float:
    return _quantile("beta", alpha, beta)


def vonmisesvariate(mu: float, kappa: float) -> float:
    return _quantile("vonmises", kappa, mu) % math.tau


def _quantile(family: str, *parameters: float) -> float:
    import scipy.stats

    if math.isnan(value := getattr(scipy.stats, family).ppf(_play().fraction(), *parameters)):
        raise ValueError(f"the {family} distribution needs parameters above 0")
    return float(value)
