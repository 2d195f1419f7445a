"""English text to sentences, passages, terms, dates, assertions and mentions, with no database."""
