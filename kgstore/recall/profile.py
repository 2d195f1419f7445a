"""What a view knows of one name."""

from collections import Counter

from kgstore.errors import NotFoundError
from kgstore.graph.edges import owners
from kgstore.graph.keys import handle
from kgstore.graph.postings import any_of
from kgstore.graph.view import ViewReads
from kgstore.language.terms import fold, words
from kgstore.model import Profile
from kgstore.recall.people import People
from kgstore.recall.relations import relations_of

_RELATED = 10


def profile(reads: ViewReads, name: str, limit: int) -> Profile:
    person = next(iter(People.of(reads).called(words(name))), None)
    handles = {handle(each) for each in (name, *(person.names if person else ()))}
    postings = reads.postings(any_of("reach", sorted(handles)))
    edges = reads.edges(reads.read("assertions_on", postings=postings, limit=limit + 1))
    if not edges and not person:
        raise NotFoundError(f'Nothing is known of "{name}". `kgstore ask` searches the turns for words.')
    complete, edges = len(edges) <= limit, edges[:limit]
    ends = [end for edge in edges for end in (edge.subject, edge.value)]
    spellings = (each for end in ends for each in (end, end.rpartition("'s ")[0]) if handle(each) in handles)
    others = Counter(
        end for end in ends if end[0].isupper() and handles.isdisjoint(map(handle, (end, *owners(end))))
    )
    # What is said of them comes before what is said of their things, and of others.
    edges.sort(key=lambda edge: (handle(edge.subject) not in handles, fold(edge.subject), edge.relation))
    return Profile(
        name=person.name if person else next(spellings, name),
        relations=relations_of(reads, ((edge, float(len(edge.sayings))) for edge in edges)),
        related=tuple(other for other, _ in others.most_common(_RELATED)),
        complete=complete,
    )
