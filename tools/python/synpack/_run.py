"""Running an image by the chip's neuron equations."""

import ctypes
import os
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from . import _c, _results, _values
from ._calls import Handle, Output, Progress, call, collect, job, save
from ._errors import InputError
from ._image import Image
from ._results import Activity, State
from ._values import FilePath, Table


class Run:
    """Starts before step 0. It records the populations in `record`, or all but the Poisson sources."""

    def __init__(
        self,
        image: Image,
        *,
        record: Iterable[str] | None = None,
        wrap: bool = False,
        seed: int | None = None,
        threads: int | None = None,
    ) -> None:
        """A step in which an input or current wraps raises WrapError, unless `wrap` is set.

        `seed` is for the image's Poisson sources, in place of the network's.
        """
        self.image = image
        self._threads = threads
        with job(threads) as work:
            self._handle = Handle(call("spk_run_create", image._handle, work), "spk_run_free", image._handle)
        call("spk_run_set_wrapping", self._handle, wrap)
        if seed is not None:
            call("spk_run_set_seed", self._handle, _values.integer("seed", seed, 0, 2**64 - 1))
        if record is not None:
            self.record(record)

    def reset(self) -> None:
        """Back to before step 0, far faster than a new run. Probes, Poisson input and biases stay."""
        call("spk_run_reset", self._handle)

    def set_biases(self, population: str, biases: ArrayLike) -> None:
        """From now on, the population has these biases, with their exponents applied."""
        index = self.image.population_index(population)
        values = _values.one_or_each("biases", biases, np.int32, self.image.populations[index].size)
        call("spk_run_set_biases", self._handle, index, values.ctypes)

    def record(self, populations: Iterable[str]) -> None:
        """From now on, records the spikes of these populations only."""
        names = [populations] if isinstance(populations, str) else populations
        wanted = set(map(self.image.population_index, names))
        for index in range(len(self.image.populations)):
            call("spk_run_set_recording", self._handle, index, index in wanted)

    def probe(self, population: str, neuron: int | str) -> None:
        """From now on, records this neuron's current and voltage in `samples`."""
        call("spk_run_add_probe", self._handle, *self.image._neuron(population, neuron))

    def inject(self, population: str, steps: ArrayLike, neurons: ArrayLike) -> None:
        """Makes these neurons send a spike in these steps. The two broadcast against each other."""
        columns = np.broadcast_arrays(
            _values.exactly("steps", steps, np.uint32),
            np.uint32(self.image.population_index(population)),
            _values.exactly("neurons", neurons, np.uint32),
        )
        self.inject_spikes(np.stack(columns, axis=-1).reshape(-1, 3))

    def inject_spikes(self, spikes: ArrayLike | FilePath) -> None:
        """The same from a spike file, another run's spikes, or rows of step, population and neuron."""
        if isinstance(spikes, str | os.PathLike):
            spikes = self.image.read_spikes(spikes)
        rows = _values.records("spikes", spikes, _c.spike)
        call("spk_run_inject", self._handle, rows.ctypes, len(rows))

    def poisson(self, population: str, rate: float, *, seed: int = 0) -> None:
        """From now on, each neuron of the population spikes with this probability in each step."""
        index, seed = self.image.population_index(population), _values.integer("seed", seed, 0, 2**64 - 1)
        call("spk_run_set_poisson", self._handle, index, float(rate), seed)

    def advance(
        self, steps: int | None = None, *, ms: float | None = None, progress: Progress | None = None
    ) -> None:
        """By one step, so many, or so many ms. After an error or Ctrl-C it can go on from a whole step."""
        if ms is not None:
            if steps is not None:
                raise InputError("steps and ms say the same: give one")
            count = ctypes.c_uint32()
            call("spk_image_steps_in", self.image._handle, float(ms), count)
            steps = count.value
        steps = 1 if steps is None else steps
        with job(self._threads, progress) as work:
            call("spk_run_advance", self._handle, _values.integer("steps", steps), work)

    @property
    def steps(self) -> int:
        return int(call("spk_run_steps", self._handle))

    def _recorded(self, function: str) -> Table:
        count = ctypes.c_size_t()
        with self._handle.claimed():
            return _values.copied(call(function, self._handle, count), count.value)

    @property
    def spikes(self) -> Table:
        """A table of step, population and neuron, in that order."""
        return self._recorded("spk_run_spikes")

    @property
    def samples(self) -> Table:
        """A table of step, population, neuron, current and voltage."""
        return self._recorded("spk_run_samples")

    @property
    def readings(self) -> Table:
        """For each sample, its time_ms, current_na and voltage_mv. What the image has no unit for is NaN."""
        samples = self.samples
        readings = np.empty(len(samples), np.dtype(_c.reading))
        call("spk_samples_read", self.image._handle, samples.ctypes, len(samples), readings.ctypes)
        return readings

    def rates(self) -> dict[str, float]:
        """Each population's mean since step 0: in Hz, or without a `dt` in spikes per step."""
        step_ms = self.image.summary.step_ms
        length = max(self.steps, 1) * (step_ms / 1000 if step_ms else 1)
        names = [population.name for population in self.image.populations]
        return {name: float(self.state(name).spike_counts.mean()) / length for name in names}

    def clear(self) -> None:
        """Forgets the recorded spikes and samples."""
        call("spk_run_clear_recording", self._handle)

    def state(self, population: str) -> State:
        index = self.image.population_index(population)
        size = self.image.populations[index].size
        state = State(np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.uint32))
        call("spk_run_read_state", self._handle, index, *(array.ctypes for array in vars(state).values()))
        return state

    def activity(self) -> Activity:
        struct = _c.activity()
        with job(self._threads) as work:
            call("spk_run_activity", self._handle, work, struct)
        return _results.from_struct(Activity, struct, per_step=self.image._traffic(struct.per_step))

    def _save_table(self, to: Output, function: str, rows: Table) -> None:
        save(to, lambda sink: call(function, self.image._handle, rows.ctypes, len(rows), True, sink))

    def save_spikes(self, to: Output) -> None:
        """As CSV, to a path or a binary file."""
        self._save_table(to, "spk_spikes_write", self.spikes)

    def save_samples(self, to: Output) -> None:
        self._save_table(to, "spk_samples_write", self.samples)

    def plot(self) -> str:
        """The recorded spikes as a raster plot, in SVG."""
        image, spikes = self.image._handle, self.spikes
        raster = Handle(call("spk_raster_create", image, self.steps), "spk_raster_free", image)
        call("spk_raster_add", raster, spikes.ctypes, len(spikes))
        return collect(lambda sink: call("spk_raster_write", raster, sink)).decode()

    _repr_svg_ = plot

    def __str__(self) -> str:
        """The summary that `synpack run` prints."""
        with job(self._threads) as work:
            text = collect(lambda sink: call("spk_run_show", self._handle, _c.SHOW_TEXT, sink, work))
        return text.decode().rstrip("\n")
