"""Latent Gaussian models with sparse precision matrices. Start reading at `model.py`."""
