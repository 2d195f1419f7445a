// The edges that `link` has made in a space.
// $space: the space's key, with which all its keys begin
// $label, $property: what they were made with, or null for any
MATCH (named:Named)-[link:SAME_AS {made_by: 'kgstore link'}]->(other)
USING INDEX SEEK named:Named(kg_id)
WHERE named.kg_id STARTS WITH $space
  AND link.label = coalesce($label, link.label) AND link.property = coalesce($property, link.property)
RETURN named.kg_id AS key, named.name AS name, elementId(link) AS link, elementId(other) AS other
ORDER BY name
