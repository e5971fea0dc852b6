"""The Sentence-to-Document Inference Network of Zhang et al. (2023)."""
