"""`enrich`: the language model reads the turns that it has not read yet, and its items become edges."""
