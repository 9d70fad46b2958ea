"""Figures, pages and terminal text, from finished results only."""
