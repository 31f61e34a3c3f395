"""A model as versioned JSON. Files of every released version must stay readable."""

import base64
import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..limits import MAX_FACTOR_CATEGORIES, MAX_FACTORS, MAX_MODEL_BYTES, MAX_SEVERITY_CLASSES
from .classes import Classes
from .factors import Factor, Kind
from .forest import Forest
from .model import TRAINED_ON, Member, Recipe, SeverityModel

FORMAT, VERSION = "roadrisk-severity-model", 1
DAMAGE = (AttributeError, IndexError, KeyError, OverflowError, TypeError, ValueError)
"""What reading well-formed JSON of the wrong shape can raise."""


def model_to_json(model: SeverityModel) -> str:
    """The text of the model's file, with its checksum."""
    content = {
        "format": FORMAT,
        "version": VERSION,
        "recipe": model.recipe.value,
        "classes": asdict(model.classes),
        "factors": [factor_to_plain(factor) for factor in model.factors],
        "members": [
            {
                "offset": member.offset.tolist(),
                "frequencies": member.frequencies.tolist(),
                "settings": member.settings,
                "xgboost": member.booster,
            }
            for member in model.members
        ],
        "trained_keys": base64.b64encode(model.trained_keys.astype("<u8").tobytes()).decode(),
        "trained_folds": base64.b64encode(model.trained_folds.astype("i1").tobytes()).decode(),
    }
    return json.dumps(content | {"sha256": checksum(content)}, separators=(",", ":")) + "\n"


def read_model(path: Path) -> SeverityModel:
    """The model in a file, once its checksum, factors and trees have all been checked."""
    name = f"MODEL ('{path.name}')"
    try:
        if path.stat().st_size > MAX_MODEL_BYTES:
            raise InputError(f"{name} is larger than the limit of {MAX_MODEL_BYTES // 10**6} MB.")
        raw = path.read_bytes()
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror}.") from None
    try:
        content = json.loads(raw)
    except (ValueError, RecursionError):
        raise InputError(f"{name} is damaged, or not a model file: it is not valid JSON.") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f"{name} is not a severity model. Choose a file saved as MODEL_OUTPUT.")
    if content.get("version") != VERSION:
        raise InputError(
            f"{name} has format version {content.get('version')}, and this RoadRisk reads only "
            f"version {VERSION}. Update the plugin."
        )
    try:
        if content.pop("sha256") != checksum(content):
            raise ValueError("it was changed after it was saved")
        return _model(content)
    except DAMAGE as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{name} is damaged: {cause}. Restore it, or train again.") from None


def checksum(content: Mapping[str, Any]) -> str:
    """SHA-256 of the content, so that other line ends or indentation do no harm."""
    text = json.dumps(content, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def factor_to_plain(factor: Factor) -> dict[str, Any]:
    """The factor as JSON can hold it."""
    return asdict(factor) | {"kind": factor.kind.value}


def factor_from_plain(plain: Mapping[str, Any]) -> Factor:
    """The reverse of `factor_to_plain`. Raises one of `DAMAGE` if its parts do not fit."""
    factor = Factor(
        str(plain["name"]),
        str(plain["field"]),
        Kind(plain["kind"]),
        bool(plain["of_road"]),
        str(plain["title"]),
        tuple(map(str, plain["levels"])),
        tuple(map(str, plain["labels"])),
        tuple(sorted(map(float, plain["edges"]))),
    )
    if len(factor.levels) != len(factor.labels) or len(factor.levels) > MAX_FACTOR_CATEGORIES:
        raise ValueError(f"the values of '{factor.name}' do not match their labels")
    if len(factor.group_labels) < 2 or (factor.edges and factor.kind is not Kind.NUMBER):
        raise ValueError(f"'{factor.name}' has no values")
    factor.groups(np.zeros(1, dtype=np.float32))  # Fails if a number's levels are not numbers.
    return factor


def classes_from_plain(plain: Mapping[str, Any]) -> Classes:
    """Classes from their stored lists. Raises one of `DAMAGE` if those do not fit."""
    values, labels = (tuple(map(str, plain[key])) for key in ("values", "labels"))
    severe = tuple(map(bool, plain["severe"]))
    if not (len(set(values)) == len(labels) == len(severe) == len(values) <= MAX_SEVERITY_CLASSES):
        raise ValueError("the classes do not match their labels")
    if all(severe) or not any(severe):
        raise ValueError("it needs a severe class and another")
    return Classes(values, labels, severe)


def _model(content: Mapping[str, Any]) -> SeverityModel:
    recipe, classes = Recipe(content["recipe"]), classes_from_plain(content["classes"])
    factors = [factor_from_plain(plain) for plain in content["factors"]]
    if not 0 < len({factor.name for factor in factors}) == len(factors) <= MAX_FACTORS:
        raise ValueError("its factors are missing or repeated")
    members = []
    for plain in content["members"]:
        offset, frequencies = rates = np.array([plain["offset"], plain["frequencies"]], float)
        if rates.shape != (2, len(classes)) or not (np.abs(rates) < 50).all():
            raise ValueError("the base rates do not match the classes")
        if frequencies.min() <= 0:
            raise ValueError("a class has no frequency")
        forest = Forest.of(plain["xgboost"], recipe.encoding(factors), len(classes))
        settings = {str(name): float(value) for name, value in plain["settings"].items()}
        members.append(Member(plain["xgboost"], forest, offset, frequencies, settings))
    keys = np.frombuffer(base64.b64decode(content["trained_keys"]), "<u8")
    folds = np.frombuffer(base64.b64decode(content["trained_folds"]), "i1").astype(np.int64)
    possible = [TRAINED_ON, *range(len(members))]
    if not members or not 0 < len(keys) == len(folds) or not np.isin(folds, possible).all():
        raise ValueError("its trees or its record of the training crashes are incomplete")
    return SeverityModel(recipe, classes, factors, members, keys, folds)
