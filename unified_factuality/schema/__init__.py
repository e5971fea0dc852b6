"""The records that every stage shares, and the label scales."""
