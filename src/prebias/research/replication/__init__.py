"""The papers' claims, set against this run's tables."""
