"""The one figure style, and figures as PNG data."""

import base64
import io
import threading
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Canvas
from PIL import Image

from ..models.progress import Progress
from ..palette import CATEGORIES, INK
from .document import Figure

_WIDTH_INCHES, _DPI = 8, 125
_STYLE: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": 9,
    "text.parse_math": False,  # A $ in a field's name is text.
    "text.usetex": False,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # Left to itself, matplotlib measures every label to place the title.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=CATEGORIES),
    "legend.frameon": False,
    **dict.fromkeys(
        ["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"], INK
    ),
}
_DRAWING = threading.Lock()
"""matplotlib's settings are global, and two tools can run at once."""


def draw_all(figures: Sequence[Figure], progress: Progress) -> list[str]:
    """Each figure as a base64 PNG."""
    images = []
    for done, figure in enumerate(figures):
        progress(done / len(figures))
        with _DRAWING, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            images.append(_draw(figure))
    return images


def _draw(figure: Figure) -> str:
    # Fixed margins, since automatic layout draws everything twice. A figure may set its own.
    canvas = Canvas((_WIDTH_INCHES, figure.height), _DPI, facecolor="white")
    below, above = 0.5 / figure.height, 0.3 / figure.height
    canvas.subplots_adjust(0.09, below, 0.98, 1 - above, wspace=0.3, hspace=0.45)
    figure.draw(canvas)
    raster = FigureCanvasAgg(canvas)
    raster.draw()
    image = Image.frombuffer("RGBA", raster.get_width_height(), raster.buffer_rgba())
    png = io.BytesIO()
    image.convert("RGB").save(png, "png", compress_level=2)
    return base64.b64encode(png.getvalue()).decode("ascii")
