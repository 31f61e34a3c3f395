"""RoadRisk below its Processing tools: models, layers, reports and dialogs."""

from .packages.private import activate

activate()
