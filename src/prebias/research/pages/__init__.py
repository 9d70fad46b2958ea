"""The figures and pages of the replication and the checks."""
