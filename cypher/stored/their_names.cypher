// What other people's nodes are called.
// $label: the label of the nodes
// $property: the property that holds a name
MATCH (theirs:$($label))
WHERE theirs.kg_id IS NULL AND theirs[$property] IS :: STRING NOT NULL
RETURN collect([theirs[$property], elementId(theirs)]) AS names
