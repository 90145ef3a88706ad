"""The trade of cores against the time and energy of a step."""

from typing import Any

from ._calls import Output, call, collect, save
from ._results import Answer


class Trade(Answer):
    """From Network.trade. It prints as a table, and `data["points"]` has a row for each budget."""

    def __init__(self, struct: Any) -> None:
        super().__init__(lambda style, sink: call("spk_trade_show", struct, style, sink))
        self._draw = lambda sink: call("spk_trade_write_plot", struct, sink)

    def plot(self, to: Output) -> None:
        """Writes SVG to a path or a binary file."""
        save(to, self._draw)

    def _repr_svg_(self) -> str:
        return collect(self._draw).decode()
