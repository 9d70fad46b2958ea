"""What each column is, which rows are records, and the ledger of all that was changed."""
