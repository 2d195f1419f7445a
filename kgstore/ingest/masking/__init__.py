"""Finds secrets and redacted words in a conversation, and replaces them with masks."""

from kgstore.ingest.masking.masker import Masker, redaction_hashes

__all__ = ["Masker", "redaction_hashes"]
