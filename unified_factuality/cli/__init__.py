"""The `uf` command. It parses and prints; the work is done by the public functions."""
