"""Distributions, which may stand wherever an array may. docs/models.md gives their meaning."""

import ctypes
from dataclasses import dataclass
from typing import Any

from . import _c
from ._errors import InputError


@dataclass(frozen=True, kw_only=True)
class Distribution:
    """Each draw is multiplied by `factor`, and drawn again if it then lies under `low` or over `high`."""

    low: float | None = None
    high: float | None = None
    factor: float = 1

    def _parameters(self) -> tuple[str, float, float]:
        raise InputError("a Distribution is one of Uniform, Normal and LogNormal")

    def _array(self) -> Any:
        if self.factor == 0:
            raise InputError("factor: is 0; give the number 0 in place of the distribution")
        kind, *parameters = self._parameters()
        bounds = (self.low is not None, self.high is not None, self.low or 0, self.high or 0)
        struct = _c.distribution(_c.DISTRIBUTIONS.index(kind), tuple(parameters), self.factor, *bounds)
        return _c.array(ctypes.cast(ctypes.pointer(struct), ctypes.c_void_p), _c.TYPES.index("distribution"))


@dataclass(frozen=True)
class Uniform(Distribution):
    start: float
    end: float

    def _parameters(self) -> tuple[str, float, float]:
        return "uniform", self.start, self.end


@dataclass(frozen=True)
class Normal(Distribution):
    mu: float
    sigma: float

    def _parameters(self) -> tuple[str, float, float]:
        return "normal", self.mu, self.sigma


@dataclass(frozen=True)
class LogNormal(Distribution):
    """`mu` and `sigma` are those of the logarithm."""

    mu: float
    sigma: float

    def _parameters(self) -> tuple[str, float, float]:
        return "lognormal", self.mu, self.sigma
