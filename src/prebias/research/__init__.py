"""The replication of both papers, and the checks. Only the workflow imports this."""
