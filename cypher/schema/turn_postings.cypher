// Finds turns by their terms. Its scores are never used.
CREATE FULLTEXT INDEX kgstore_turn_postings IF NOT EXISTS
FOR (turn:Turn) ON EACH [turn.terms, turn.scope]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}}
