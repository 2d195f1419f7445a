// The walk's second half: scores the hops that reach.cypher found, and groups their assertions by relation.
// fit = Cover(keywords, T) * sqrt(Cover(T, keywords)), where T is the terms of the relation and the far end.
// $conversations: the keys of the view's conversations
// $readers: the keys of its readers, one of whom must have a grant. Null for the owner
// $hops: the result of reach.cypher
// $weights: the weight of each of the hops' terms, from the view's turns
// $negated: whether the question is negated
// $discounts: what a fit is multiplied by when only its `speaker` was named, it is outside the
//             `period` named, or its `polarity` differs
UNWIND $hops AS step
MATCH (subject)-[assertion:ASSERTS {kg_id: step.key}]->(value)
USING INDEX SEEK assertion:ASSERTS(kg_id)
WHERE assertion.conversation IN $conversations
MATCH (conversation:Conversation {kg_id: assertion.conversation}) USING INDEX SEEK conversation:Conversation(kg_id)
WHERE $readers IS NULL OR EXISTS {
  MATCH (reader:Reader) USING INDEX SEEK reader:Reader(kg_id)
  WHERE reader.kg_id IN $readers AND (reader)-[:MAY_READ]->(conversation)
}
WITH step, subject, assertion, value,
     reduce(sum = 0.0, term IN step.far | sum + $weights[term]) AS far_weight,
     'not' IN split(assertion.relation, ' ') AS negated
WITH step, subject, assertion, value, negated,
     step.cover
     * CASE WHEN step.shared > 0 THEN sqrt(step.shared / far_weight) ELSE 1 / (1 + far_weight) END
     * CASE WHEN step.stands_on = 'speaker' THEN $discounts.speaker ELSE 1 END
     * CASE WHEN step.timely THEN 1 ELSE $discounts.period END
     * CASE WHEN negated = $negated THEN 1 ELSE $discounts.polarity END AS fit
ORDER BY fit DESC, step.key, step.anchor, step.stands_on
WITH assertion, subject, value, negated, head(collect(step {.anchor, .stands_on, .cover, .timely, fit: fit})) AS best
ORDER BY best.fit DESC, assertion.kg_id
// "camp at" and "camp in" are one relation. "not camp at" and "might camp at" are others.
WITH [
       CASE best.stands_on WHEN 'value' THEN value.kg_id ELSE subject.kg_id END, best.stands_on, best.cover,
       best.timely, negated, head(split(assertion.relation, ' ')), assertion.relation_terms
     ] AS relation,
     collect(best {.*, assertion: assertion {
         key: assertion.kg_id, .conversation, .relation,
         .docs, .subjects, .values, .speakers, .speaker_ids, .said_at, .tenses, .periods, .ended,
         .by, .kinds, .statements, .quotes,
         deleted: [doc IN assertion.docs WHERE NOT EXISTS { MATCH (turn:Turn {kg_id: doc}) USING INDEX SEEK turn:Turn(kg_id) }]
       }}) AS steps
RETURN steps
ORDER BY steps[0].fit DESC, steps[0].assertion.key
