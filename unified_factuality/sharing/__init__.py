"""Getting data out of a store: to files, and to the Hugging Face Hub."""
