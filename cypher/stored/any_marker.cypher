// Whether a space has any marker.
// $space: the space's key, with which all its keys begin
RETURN EXISTS {
  MATCH (marker:Forgotten) USING INDEX SEEK marker:Forgotten(kg_id) WHERE marker.kg_id STARTS WITH $space
} AS found
