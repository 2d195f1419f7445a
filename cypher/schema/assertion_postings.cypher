// Finds assertions by their terms and by the names that reach them. Its scores are never used.
CREATE FULLTEXT INDEX kgstore_assertion_postings IF NOT EXISTS
FOR ()-[assertion:ASSERTS]-() ON EACH [assertion.terms, assertion.reach, assertion.said_by, assertion.scope]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}}
