"""`nli`: a document model that needs no training, from an entailment model and a sentence-level model."""
