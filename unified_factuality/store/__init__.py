"""The dataset folder: Parquet files, a manifest and a card."""
