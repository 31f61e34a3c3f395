"""Crash severity from boosted trees, explained by SHAP values."""
