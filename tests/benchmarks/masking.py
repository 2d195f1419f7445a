"""Masks every turn of some sets, and prints what changes, to be judged by reading."""

import argparse
import gzip
import json
import time
from pathlib import Path

from kgstore import Settings, Turn
from kgstore.ingest.masking import Masker

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder, masker = parser.parse_args().data / "sets", Masker(Settings().cache)
    masker.title("This loads the rules for a password.")
    for name in ("slack", "calls", "assistant"):
        spaces = json.loads(gzip.decompress((folder / f"{name}.json.gz").read_bytes()))
        turns = [Turn(speaker="-", text=row["text"]) for space in spaces for row in space["turns"]]
        start = time.process_time()
        changed = [(turn.text, masked.text) for turn in turns if (masked := masker.turn(turn)) is not turn]
        each = (time.process_time() - start) / len(turns) * 1e6
        print(f"{name}: {len(changed)} of {len(turns):,} turns, {each:.0f} µs a turn")
        for text, masked in changed:
            first = masked.index("[REDACTED")
            print("   ", repr(text[max(first - 40, 0) : first + 50]))
