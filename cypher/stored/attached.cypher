// Counts by type the user's own edges on the nodes that would be removed with some turns.
// $turns: the turns' keys
// $conversations: the keys of the conversations that would be removed whole
// $edges: the keys of the assertions that the turns support
CALL () {
  MATCH (turn:Turn) USING INDEX SEEK turn:Turn(kg_id) WHERE turn.kg_id IN $turns
  RETURN turn AS node
  UNION
  UNWIND $turns AS turn
  MATCH (passage:Passage) USING INDEX SEEK passage:Passage(kg_id) WHERE passage.kg_id STARTS WITH turn
  RETURN passage AS node
  UNION
  MATCH (conversation:Conversation) USING INDEX SEEK conversation:Conversation(kg_id)
  WHERE conversation.kg_id IN $conversations
  RETURN conversation AS node
  UNION
  CALL () {
    MATCH (subject)-[assertion:ASSERTS]->(value) USING INDEX SEEK assertion:ASSERTS(kg_id)
    WHERE assertion.kg_id IN $edges
    UNWIND [subject, value] AS node
    RETURN node
    UNION
    MATCH (turn:Turn)-[edge:SAID|MENTIONS]-(node) USING INDEX SEEK turn:Turn(kg_id)
    WHERE turn.kg_id IN $turns AND 'kg_id' IN keys(edge)
    RETURN node
  }
  WITH node
  WHERE NOT EXISTS {
    (node)-[kept:ASSERTS|SAID|MENTIONS]-()
    WHERE 'kg_id' IN keys(kept) AND any(doc IN coalesce(kept.docs, [kept.kg_id]) WHERE NOT doc IN $turns)
  }
  RETURN node
}
MATCH (node)-[edge]-(other)
WHERE other.kg_id IS NULL
   OR (edge.kg_id IS NULL AND NOT type(edge) IN ['ASSERTS', 'IN', 'MAY_READ', 'REVOKED', 'DERIVED_FROM', 'ABOUT'])
RETURN type(edge) AS type, count(DISTINCT edge) AS edges
ORDER BY type
