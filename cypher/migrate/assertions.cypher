// Some assertions of any space.
// $keys: the assertions' keys
UNWIND $keys AS key
MATCH ()-[assertion:ASSERTS {kg_id: key}]->() USING INDEX SEEK assertion:ASSERTS(kg_id)
RETURN assertion {
  key: assertion.kg_id, .conversation, .relation,
  .docs, .subjects, .values, .speakers, .speaker_ids, .said_at, .tenses, .periods, .ended,
  // A later migration adds these lists, and the earlier ones make no use of them.
  by: assertion.docs, kinds: assertion.docs, statements: assertion.docs, quotes: assertion.docs
} AS assertion
