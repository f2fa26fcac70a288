"""Fast frames: the panels are drawn once, and each frame draws only its own artists over them."""

import io
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.transforms import Bbox
from PIL import Image

from lecture_utils.ui import style
from lecture_utils.ui.changes import Fingerprint
from lecture_utils.ui.legends import ROW_HEIGHT, LegendStrip
from lecture_utils.ui.off_axes import name_if_outside
from lecture_utils.ui.panel import Panel


class Canvas:
    """An Agg figure outside pyplot. A frame is `clear()`, Matplotlib calls, then `render()`."""

    def __init__(
        self, panels: Sequence[Panel], inches: tuple[float, float] = style.SIZE_INCHES
    ) -> None:
        self._panels, self._inches = panels, inches
        self.is_fast = True  # whether the last frame left its panels alone
        self._build()

    def clear(self) -> list[Axes]:
        """The axes, holding nothing but their panels."""
        if not self.is_fast:
            self._build()
        self.is_fast = False  # until a frame has been rendered
        for ax, containers in zip(self._axes, self._containers, strict=True):
            for artist in self._added(ax):
                artist.remove()
            ax.containers[:] = containers
            ax.set_prop_cycle(style.CYCLE)
        return self._axes

    def render(self) -> Image.Image:
        """The picture as it now stands."""
        with np.errstate(all="ignore"):  # diverged runs hold infinities
            self.is_fast = self._fingerprint.matches()
            if not self.is_fast:
                # set_ylim, set_title, colorbar and the like: honoured by a full, slow redraw.
                self._lay_out()
                self._agg.draw()
            else:
                self._agg.restore_region(self._background)
                for ax in self._axes:
                    for artist in sorted(self._added(ax), key=Artist.get_zorder):
                        ax.draw_artist(artist)
        for strip in self._legends:
            strip.draw()
        return Image.frombytes("RGB", self._size, self._agg.buffer_rgba(), "raw", "RGBX")

    def printed(self, kind: str) -> bytes:
        """The picture as a file, with real legends. The canvas is of no use afterwards."""
        file = io.BytesIO()
        for ax in self._axes:
            # A small sheet would cut a long label off. A formula cannot be broken.
            ax.yaxis.label.set_wrap("$" not in ax.get_ylabel())
        with np.errstate(all="ignore"):
            self._lay_out()
            for strip in self._legends:
                if legend := strip.legend():
                    self._figure.add_artist(legend)
            self._figure.savefig(file, format=kind, dpi=style.PRINT_DPI)
        return file.getvalue()

    def labels_off_the_axes(self) -> list[str]:
        """The curves and points of this frame that have left their panel."""
        names = [name_if_outside(ax, artist) for ax in self._axes for artist in self._added(ax)]
        return list(dict.fromkeys(filter(None, names)))

    def _build(self) -> None:
        self._figure = Figure(figsize=self._inches, dpi=style.DPI, layout="constrained")
        self._agg = FigureCanvasAgg(self._figure)
        self._size = self._agg.get_width_height()
        widths = [panel.width for panel in self._panels]
        grid = self._figure.add_gridspec(1, len(widths), width_ratios=widths)
        self._axes = [self._figure.add_subplot(grid[index]) for index in range(len(widths))]
        for panel, ax in zip(self._panels, self._axes, strict=True):
            panel.prepare(ax)
        self._lay_out()
        self._agg.draw()
        self._background = self._agg.copy_from_bbox(self._figure.bbox)
        self._fixed = {child for ax in self._axes for child in ax.get_children()}
        self._containers = [list(ax.containers) for ax in self._axes]
        self._fingerprint = Fingerprint(self._figure)

    def _lay_out(self) -> None:
        rows = 0 if not any(panel.legend for panel in self._panels) else max(2, len(self._panels))
        strip = rows * ROW_HEIGHT
        engine = ConstrainedLayoutEngine(rect=(0, strip, 1, 1 - strip), w_pad=0.07)
        engine.execute(self._figure)
        self._figure.set_layout_engine("none")  # or each full draw would lay it out again
        to_pixels, width = self._figure.transFigure.transform_bbox, self._size[0]
        starts = [(ax.get_tightbbox(bbox_extra_artists=[]) or ax.bbox).x0 for ax in self._axes[1:]]
        self.cuts = [0.0, *(float(start - 4) / width for start in starts), 1.0]
        self._legends = [
            LegendStrip(self._agg, ax, to_pixels(Bbox.from_extents(left, 0, right, strip)))
            for panel, ax, (left, right) in zip(
                self._panels, self._axes, pairwise(self.cuts), strict=True
            )
            if panel.legend
        ]

    def _added(self, ax: Axes) -> list[Artist]:
        return [child for child in ax.get_children() if child not in self._fixed]
