// The name of every space.
MATCH (space:Space) USING INDEX SEEK space:Space(kg_id) WHERE space.kg_id > ''
RETURN space.space AS name
ORDER BY space.kg_id
