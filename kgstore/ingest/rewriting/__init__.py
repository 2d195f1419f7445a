"""Changes what is already stored: `forget`, `redact` and `reindex`, which all go through `rewrite`."""
