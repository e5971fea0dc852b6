"""The largest inputs that are read. Each is far above any real corpus; docs/limits.md lists them."""

FILE_BYTES = 2 * 2**30
LINE_CHARACTERS = 32 * 2**20
SENTENCE_CHARACTERS = 100_000
ARCHIVE_BYTES = 4 * 2**30
ARCHIVE_MEMBERS = 500_000
ARCHIVE_RATIO = 200  # of unpacked to packed size, once more than ARCHIVE_FREE_BYTES are unpacked
ARCHIVE_FREE_BYTES = 64 * 2**20
ARCHIVE_DEPTH = 3
