"""What goes with severe crashes, explained with SHAP."""
