// Removes edges that `link` made.
// $links: their element ids
UNWIND $links AS id
MATCH ()-[link:SAME_AS {made_by: 'kgstore link'}]->() WHERE elementId(link) = id
DELETE link
