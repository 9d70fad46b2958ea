"""Proportionality, separability and forecasts: arrays in, numbers out."""
