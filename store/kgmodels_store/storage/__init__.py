"""The database and the disk: transactions, the revision counter and stored files."""
