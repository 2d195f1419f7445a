"""How much memory the server may take."""

from typing import NamedTuple, Self


class Memory(NamedTuple):
    """In MiB. Both are taken as needed, but Neo4j refuses to start if together they exceed the machine's."""

    heap: int
    page_cache: int

    @classmethod
    def within(cls, machine_bytes: int) -> Self:
        """Under half of the machine, which leaves room for Java's own needs and for the models."""
        machine = machine_bytes // 2**20
        heap = min(max(machine * 3 // 10, 192), 2_048)
        return cls(heap, page_cache=min(max(machine * 2 // 5 - heap, machine // 8, 32), 16_384))

    @property
    def young(self) -> int:
        """Each collection copies the transaction in hand, so there must be few during one."""
        return min(self.heap // 3, 400)

    @property
    def first_heap(self) -> int:
        return min(self.heap, self.young + 256)
