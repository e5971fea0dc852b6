"""Event factuality corpora in one schema, with a benchmark."""
