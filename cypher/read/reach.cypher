// The walk's first half: steps from the names in a question to the assertions that the index has shortlisted,
// and measures how much of the question's keywords each assertion covers. fit.cypher then scores the hops.
// $conversations: the keys of the view's conversations
// $hits: the shortlist, best first: an assertion's `key`, the name hash of its `anchor`, and whether it is `timely`
// $anchors: by name hash, each `name` in the question, its `terms`, the `keywords` that are left without it,
//           and their total `weight`
// $speakers_terms: the terms in the names of the speakers that the question names
// $weights: the weight of each keyword
// $paraphrases: by relation, the keyword that it stands for: "love" for `like`
// $limit: how many hops at most
UNWIND range(0, size($hits) - 1) AS rank
WITH rank, $hits[rank] AS hit
MATCH ()-[assertion:ASSERTS {kg_id: hit.key}]->() USING INDEX SEEK assertion:ASSERTS(kg_id)
WHERE assertion.conversation IN $conversations
WITH rank, hit, assertion, $anchors[hit.anchor] AS anchor,
     [hash IN assertion.subject_handles WHERE hash = hit.anchor | 'subject']
     + [hash IN assertion.value_handles WHERE hash = hit.anchor | 'value'] AS ends
WITH rank, hit, anchor, ends,
     [term IN split(assertion.terms, ' ') WHERE NOT term IN anchor.terms AND NOT term IN $speakers_terms |
      CASE term WHEN assertion.relation_terms THEN coalesce($paraphrases[assertion.relation], term) ELSE term END] AS far
WITH rank, hit, anchor, ends, far,
     reduce(sum = 0.0, term IN anchor.keywords | CASE WHEN term IN far THEN sum + $weights[term] ELSE sum END) AS shared
WHERE shared > 0 OR anchor.keywords = []
UNWIND CASE ends WHEN [] THEN ['speaker'] ELSE ends END AS stands_on
WITH rank, hit, anchor, stands_on, far, shared ORDER BY rank, stands_on LIMIT $limit
RETURN collect({
  key: hit.key, anchor: anchor.name, stands_on: stands_on, far: far, shared: shared, timely: hit.timely,
  cover: CASE WHEN anchor.keywords = [] THEN 1.0 ELSE shared / anchor.weight END
}) AS hops
