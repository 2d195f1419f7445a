// The names and element ids of the user's own nodes.
// $label: the label of the nodes
// $property: the property that holds a name
MATCH (node:$($label))
WHERE node.kg_id IS NULL AND node[$property] IS :: STRING NOT NULL
RETURN collect([node[$property], elementId(node)]) AS names
