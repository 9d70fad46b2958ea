"""Tests, intervals and the kardis statistic: counts in, numbers out."""
