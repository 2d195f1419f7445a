// Removes markers of forgetting.
// $keys: the markers' keys
MATCH (marker:Forgotten)
WHERE marker.kg_id IN $keys
DETACH DELETE marker
