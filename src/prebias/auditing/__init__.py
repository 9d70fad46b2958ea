"""Groups, strata and verdicts on a table."""
