"""RoadRisk below its Processing tools: models, layers, reports and dialogs."""
