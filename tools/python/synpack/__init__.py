"""Compresses a spiking network's synapses and maps it onto Loihi-style cores.

A thin layer over the C library. Its calls release the interpreter lock, and Ctrl-C stops the long ones.
"""

from ._calls import call as _call
from ._chip import Chip
from ._distributions import Distribution, LogNormal, Normal, Uniform
from ._encode import (
    AxonGroup,
    EncodedList,
    Entry,
    FlatView,
    Layout,
    SynapseList,
    encode,
    encode_together,
    explain_lists,
    merge_formats,
)
from ._errors import (
    CancelledError,
    Error,
    FileError,
    ImportNote,
    InputError,
    MismatchError,
    NoFitError,
    OutOfMemoryError,
    WrapError,
)
from ._eval import Answers, Evaluation, Layer
from ._image import Image, load_image
from ._network import Network, load
from ._results import Activity, Answer, Core, PopulationInfo, ProjectionInfo, State, Summary
from ._run import Run
from ._specs import (
    Cell,
    Conv,
    Dense,
    IF_curr_delta,
    IF_curr_exp,
    OneToOne,
    Population,
    Projection,
    Random,
    Sparse,
)
from ._trade import Trade

__version__: str = _call("spk_version").decode()

__all__ = [
    "Activity",
    "Answer",
    "Answers",
    "AxonGroup",
    "CancelledError",
    "Cell",
    "Chip",
    "Conv",
    "Core",
    "Dense",
    "Distribution",
    "EncodedList",
    "Entry",
    "Error",
    "Evaluation",
    "FileError",
    "FlatView",
    "IF_curr_delta",
    "IF_curr_exp",
    "Image",
    "ImportNote",
    "InputError",
    "Layer",
    "Layout",
    "LogNormal",
    "MismatchError",
    "Network",
    "NoFitError",
    "Normal",
    "OneToOne",
    "OutOfMemoryError",
    "Population",
    "PopulationInfo",
    "Projection",
    "ProjectionInfo",
    "Random",
    "Run",
    "Sparse",
    "State",
    "Summary",
    "SynapseList",
    "Trade",
    "Uniform",
    "WrapError",
    "encode",
    "encode_together",
    "explain_lists",
    "load",
    "load_image",
    "merge_formats",
]
