"""Markers: the hashes by which a space remembers which turns to keep out, and which readers were revoked."""
