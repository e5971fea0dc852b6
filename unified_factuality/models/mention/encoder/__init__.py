"""The sentence-level encoder: finds events and scores all of a sentence's mentions in one pass."""
