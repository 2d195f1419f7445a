// The turns of some conversations that have lost their speaker, an assertion, a mention or a passage.
// $keys: the conversations' keys
UNWIND $keys AS key
MATCH (turn:Turn) USING INDEX SEEK turn:Turn(conversation, place)
WHERE turn.conversation = key AND turn.place IS NOT NULL
WITH key, turn, [(turn)-[mention:MENTIONS]->() WHERE 'kg_id' IN keys(mention) | mention.number] AS mentions
WHERE NOT EXISTS { (turn)<-[said:SAID]-() WHERE 'kg_id' IN keys(said) }
   OR any(number IN mentions WHERE number >= size(mentions))
   OR size(turn.asserts) <> COUNT {
        UNWIND turn.asserts AS edge
        MATCH ()-[assertion:ASSERTS {kg_id: edge}]->() USING INDEX SEEK assertion:ASSERTS(kg_id)
      }
   OR coalesce(turn.passages, 0) <> COUNT {
        WITH turn.kg_id AS prefix
        MATCH (passage:Passage) USING INDEX SEEK passage:Passage(kg_id) WHERE passage.kg_id STARTS WITH prefix
      }
RETURN key, collect(turn.kg_id) AS turns
