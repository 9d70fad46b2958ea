"""The datasets of the study: downloaded, verified and split."""
