"""Fetch, verify and read data."""
