"""The stage that reads the index and the database, for everything that may be relevant to a question."""
