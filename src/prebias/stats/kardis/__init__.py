"""The kardis test of Yik et al. (2022)."""
