"""From what a user points at to checked, split configs in the store."""
