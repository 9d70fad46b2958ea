"""Experiments that measure how far the audit and the screen can be trusted."""
