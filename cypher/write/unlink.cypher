// Removes edges that `link` made.
// $links: the edges' element ids
UNWIND $links AS id
MATCH ()-[link:SAME_AS {made_by: 'kgstore link'}]->() WHERE elementId(link) = id
DELETE link
