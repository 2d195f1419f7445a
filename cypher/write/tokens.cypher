// Creates every label, relationship type and property key that kgstore writes, since an account with the editor role may not.
// $labels, $types, $properties: the names to create
CALL () { UNWIND $labels AS name CALL db.createLabel(name) }
CALL () { UNWIND $types AS name CALL db.createRelationshipType(name) }
CALL () { UNWIND $properties AS name CALL db.createProperty(name) }
