// Every index, those behind constraints included.
SHOW INDEXES YIELD name, type, labelsOrTypes, properties, owningConstraint
RETURN name, type, labelsOrTypes AS labels, properties, owningConstraint IS NOT NULL AS unique
