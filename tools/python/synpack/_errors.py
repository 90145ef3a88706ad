"""One exception for each way in which a call of the library fails."""


class Error(Exception):
    """Any failure that the library reports. The message is the library's."""


class InputError(Error, ValueError):
    """A file or an argument is wrong, or past a limit."""


class NoFitError(Error):
    """The network is sound, but the chip or the budget cannot hold it."""


class MismatchError(Error):
    """An image does not compute its network."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed. Every object is as it was."""


class CancelledError(Error):
    """The progress function returned False."""


class WrapError(Error, OverflowError):
    """A neuron's input or state outgrew the chip's bits in a run."""


class ImportNote(UserWarning):
    """What reading or quantising a network changed or inferred."""


BY_STATUS = {
    "bad_input": InputError,
    "no_fit": NoFitError,
    "mismatch": MismatchError,
    "io_error": FileError,
    "no_memory": OutOfMemoryError,
    "cancelled": CancelledError,
    "overflow": WrapError,
}
