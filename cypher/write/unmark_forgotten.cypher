// Removes markers of forgetting.
// $keys: the markers' keys
MATCH (marker:Forgotten) USING INDEX SEEK marker:Forgotten(kg_id)
WHERE marker.kg_id IN $keys
DETACH DELETE marker
