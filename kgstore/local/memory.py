"""How much memory the server may take."""

from typing import NamedTuple, Self


class MemoryLimits(NamedTuple):
    """In MiB. Both are allocated on demand, but Neo4j does not start if their sum exceeds the machine's."""

    heap: int
    page_cache: int

    @classmethod
    def within(cls, machine_bytes: int) -> Self:
        """Takes under half of the machine's memory, which leaves room for Java itself and the models."""
        machine = machine_bytes // 2**20
        heap = min(max(machine * 3 // 10, 192), 2_048)
        return cls(heap, page_cache=min(max(machine * 2 // 5 - heap, machine // 8, 32), 16_384))

    @property
    def young_generation(self) -> int:
        """Large, because every garbage collection copies the transaction that is under way."""
        return min(self.heap // 3, 400)

    @property
    def initial_heap(self) -> int:
        return min(self.heap, self.young_generation + 256)
