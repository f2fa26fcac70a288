"""A figure as a function from control values to frames: live, still, in a handout or in a test."""

import inspect
import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from IPython import get_ipython
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from lecture_utils._core import require
from lecture_utils.ui.canvas import Canvas
from lecture_utils.ui.controls import Control, readout
from lecture_utils.ui.panel import Panel
from lecture_utils.ui.snapshot import Snapshot
from lecture_utils.ui.style import SIZE_INCHES

Values = Mapping[str, Any]


@dataclass(frozen=True)
class Frame:
    """One picture, and the plain text under it."""

    image: Image.Image
    caption: str
    cuts: list[float]  # the panels' edges, as fractions of the width
    seconds: float

    def with_palette(self) -> Image.Image:
        """The picture in 256 colours, which a lossless format stores in half the room."""
        # The faster octree would merge neighbouring shades of a colour map into false plateaus.
        return self.image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)


class InteractiveFigure:
    """Panels, controls, presets and the function that draws."""

    def __init__(
        self,
        draw: Callable[..., str | None],
        panels: Sequence[Panel],
        controls: Mapping[str, Control],
        presets: Mapping[str, Values],
        seed: int | None,
        alt: str,
    ) -> None:
        if not panels or not all(isinstance(panel, Panel) for panel in panels):
            raise ValueError("explore needs one or more Panels before its named arguments")
        if not isinstance(alt, str) or not alt.strip():
            raise ValueError("alt must be a sentence that describes the figure")
        for name, control in controls.items():
            if not isinstance(control, Control):
                raise ValueError(f"{name} must be a control, such as controls.slider(...)")
        for title, preset in presets.items():
            for name in preset:
                require.one_of(f"a name in the preset {title!r}", name, controls)
        self.name, self.alt, self.presets = getattr(draw, "__name__", "figure"), alt, dict(presets)
        self.controls = {
            name: control.including(preset[name] for preset in presets.values() if name in preset)
            for name, control in controls.items()
        }
        self.defaults = {name: control.value for name, control in controls.items()}
        if seed is not None:
            self.defaults["seed"] = require.seed(seed)
        try:
            inspect.signature(draw).bind(*panels, **self.defaults)
        except TypeError:
            named = ", ".join(self.defaults) or "nothing"
            raise ValueError(
                f"{self.name} must take {len(panels)} axes, one for each Panel, and then {named}"
            ) from None
        names = getattr(get_ipython(), "user_ns", None) or getattr(draw, "__globals__", {})
        self._draw, self._names = draw, Snapshot(names)
        self._panels = self._with_limits(panels)
        self.canvas = Canvas(self._panels)

    def frame(self, values: Values) -> Frame:
        """The figure at `values`; a control that is left out has its starting value."""
        began = time.monotonic()
        with self._names.restored():
            caption = self._paint(self.canvas.clear(), values)
            if labels := self.canvas.labels_off_the_axes():
                caption += f" Partly off the axes: {'; '.join(labels).rstrip('.')}."
            image = self.canvas.render()
        return Frame(image, caption.strip(), self.canvas.cuts, time.monotonic() - began)

    def printed(
        self, values: Values, kind: str, inches: tuple[float, float] = SIZE_INCHES
    ) -> bytes:
        """The figure at `values`, as a file."""
        require.one_of("the file's suffix", kind, ["pdf", "svg", "png"])
        for name in values:
            require.one_of("the name of a value", name, self.defaults)
        with self._names.restored():
            canvas = Canvas(self._panels, inches)
            self._paint(canvas.clear(), values)
            return canvas.printed(kind)

    def describe(self, values: Values) -> str:
        """The controls' values and the seed, in words."""
        labels = {name: control.label for name, control in self.controls.items()}
        pairs = (self.defaults | dict(values)).items()
        return ", ".join(f"{labels.get(name, name)} = {readout(value)}" for name, value in pairs)

    def in_words(self, values: Values, caption: str) -> str:
        """What stands beside a still, as Markdown in which nothing has a meaning."""
        settings = f" Shown at {self.describe(values)}." if self.defaults else ""
        text = f"Figure: {self.alt}{settings} {caption}".strip()
        return re.sub(r"[\\`*_\[\]<>&$~]", lambda sign: f"&#{ord(sign[0])};", text)

    def position(self, values: Values) -> list[int]:
        """Where each control stands among its values."""
        return [c.values.index(values.get(name, c.value)) for name, c in self.controls.items()]

    def values_at(self, at: Sequence[int]) -> dict[str, Any]:
        """`at` is a position, and then how often a new sample was asked for."""
        values = {
            name: c.values[i] for (name, c), i in zip(self.controls.items(), at, strict=False)
        }
        return (
            {"seed": self.defaults["seed"] + at[-1]} | values if "seed" in self.defaults else values
        )

    def spec(self) -> dict[str, Any]:
        """What the player needs to know."""
        controls = [
            {
                "label": control.label,
                "texts": [readout(value) for value in control.values],
                "numbers": [float(value) for value in control.values]
                if control.is_slider
                else None,
                "plays": control.play,
            }
            for control in self.controls.values()
        ]
        presets = [{"title": title, "at": self.position(v)} for title, v in self.presets.items()]
        seed = None if "seed" in self.controls else self.defaults.get("seed")
        about = {"name": self.name, "alt": self.alt, "seed": seed, "start": [*self.position({}), 0]}
        return about | {"controls": controls, "presets": presets}

    def _paint(self, axes: Sequence[Axes], values: Values) -> str:
        with np.errstate(over="ignore", invalid="ignore"):  # divergence is shown, not warned of
            caption = self._draw(*axes, **(self.defaults | dict(values)))
        return caption if isinstance(caption, str) else ""

    def _with_limits(self, panels: Sequence[Panel]) -> Sequence[Panel]:
        if all(panel.xlim is not None and panel.ylim is not None for panel in panels):
            return panels
        axes = list(Figure().subplots(1, len(panels), squeeze=False)[0])
        for panel, ax in zip(panels, axes, strict=True):
            panel.prepare(ax)
        for values in {}, *self.presets.values():
            self._paint(axes, values)
        pairs = zip(panels, axes, strict=True)
        return [replace(panel, xlim=ax.get_xlim(), ylim=ax.get_ylim()) for panel, ax in pairs]
