"""Native files to documents: a module per file format."""
