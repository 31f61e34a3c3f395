"""A report as one offline HTML file, and as JSON."""

import dataclasses
import json
import math
import platform
import sys
from collections.abc import Mapping
from enum import Enum
from typing import Any

import numpy as np
from qgis.core import Qgis

from ..about import RESOURCES, version
from ..models.progress import Progress
from .document import FIGURE_PIXELS, Figure, Report, Table

SUMMARY_FORMAT = 1


def to_html(report: Report, parameters: Mapping[str, str], progress: Progress) -> str:
    import jinja2

    from .drawing import draw_all

    blocks = [block for section in report.sections for block in section.blocks]
    figures = [block for block in blocks if isinstance(block, Figure)]
    images = dict(zip(map(id, figures), draw_all(figures, progress), strict=True))
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(RESOURCES / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("report.html").render(
        report=report,
        image_of=lambda block: images.get(id(block)),
        image_width=FIGURE_PIXELS,
        parameters=Table(["Parameter", "Value"], list(parameters.items()), text_columns=2),
        versions=_versions(report),
    )


def to_json(report: Report, parameters: Mapping[str, str]) -> str:
    content = {
        "format": SUMMARY_FORMAT,
        "title": report.title,
        "finding": [report.headline, *report.finding],
        **report.summary,
        "parameters": parameters,
        "versions": _versions(report),
    }
    return json.dumps(_plain(content), indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def _versions(report: Report) -> dict[str, str]:
    versions = {"RoadRisk": version(), "QGIS": Qgis.version(), "Python": platform.python_version()}
    loaded = [name for name in ("numpy", "scipy", *report.packages) if name in sys.modules]
    return versions | {name: getattr(sys.modules[name], "__version__", "?") for name in loaded}


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Enum):
        return value.name.lower()
    return None if isinstance(value, float) and not math.isfinite(value) else value
