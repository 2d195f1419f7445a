"""`ask` with a language model, which searches and reads until it can answer with quotations."""
