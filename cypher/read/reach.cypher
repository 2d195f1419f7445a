// The walk's first half: the assertions one hop from the names in a question, and their stems.
// Those that cover most of the question's focus go on to be weighed by fit.cypher.
// $conversations: the keys of the view's conversations
// $filter: the days (`since`, `until`) and the `speakers` that count
// $keys: those of the assertions that the index finds most promising
// $anchors: by handle, each `name` in the question, its `terms`, and the `keywords` that is left without
//           it, whose terms weigh `weight` in all
// $speakers: the handles of the speakers named. If there are any, an assertion must be about one or said by one
// $speakers_terms: the terms of their names
// $weights: the weight of each term of the focus
// $period: the days that the question names (`from`, `to`) and those on which they would have been
//          told of (`told_from`, `told_to`), or null. With `by_saying`, only the latter count.
//          The test is that of `Days.hold`
// $paraphrases: by relation, the term of the focus that it stands for: "love" for `like`
// $limit: how many go on
UNWIND $keys AS candidate
MATCH ()-[assertion:ASSERTS {kg_id: candidate}]->() USING INDEX SEEK assertion:ASSERTS(kg_id)
WHERE assertion.conversation IN $conversations
  AND any(i IN range(0, size(assertion.docs) - 1) WHERE $filter.since <= left(assertion.said_at[i], 10) <= $filter.until
          AND coalesce(assertion.speakers[i] IN $filter.speakers, true))
WITH assertion, assertion.subject_handles AS subjects, assertion.value_handles AS values,
     [handle IN split(assertion.said_by, ' ') WHERE handle IN $speakers] AS said_by
WHERE $speakers = [] OR said_by <> [] OR any(handle IN subjects + values WHERE handle IN $speakers)
UNWIND [handle IN subjects | [handle, 'subject']] + [handle IN values | [handle, 'value']]
     + [handle IN said_by WHERE NOT handle IN subjects + values | [handle, 'speaker']] AS foothold
WITH assertion, foothold[1] AS stands_on, $anchors[foothold[0]] AS anchor
WHERE anchor IS NOT NULL
WITH assertion, stands_on, anchor,
     [term IN split(assertion.terms, ' ') WHERE NOT term IN anchor.terms AND NOT term IN $speakers_terms |
      CASE term WHEN assertion.relation_terms THEN coalesce($paraphrases[assertion.relation], term) ELSE term END] AS far
WITH assertion, stands_on, anchor, far,
     reduce(sum = 0.0, term IN anchor.keywords | CASE WHEN term IN far THEN sum + $weights[term] ELSE sum END) AS shared
WHERE shared > 0 OR (anchor.keywords = [] AND stands_on <> 'speaker')
WITH assertion.kg_id AS key, anchor.name AS anchor, stands_on, far, shared,
     CASE WHEN anchor.keywords = [] THEN 1.0 ELSE shared / anchor.weight END AS cover,
     CASE WHEN $period IS NULL THEN true ELSE
       any(i IN range(0, size(assertion.docs) - 1) WHERE CASE
         WHEN $period.by_saying OR assertion.periods[i] = ''
         THEN $period.told_from <= left(assertion.said_at[i], 10) <= $period.told_to
         ELSE left(assertion.periods[i], 10) <= $period.to AND $period.from <= substring(assertion.periods[i], 11, 10)
       END)
     END AS timely
ORDER BY timely DESC, cover DESC, stands_on = 'speaker', size(far), key, anchor, stands_on
LIMIT $limit
RETURN collect({
  key: key, anchor: anchor, stands_on: stands_on, far: far, shared: shared, cover: cover, timely: timely
}) AS reached
