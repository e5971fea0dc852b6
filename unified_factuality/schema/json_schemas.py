"""The JSON Schemas, from the records. `python -m unified_factuality.schema.json_schemas` rewrites schemas/."""

import json
from pathlib import Path
from typing import Any

import msgspec

from unified_factuality.paths import shipped
from unified_factuality.schema.predictions import Prediction
from unified_factuality.schema.recipes import CorpusRecipe, ExportedDocument
from unified_factuality.schema.results import Result
from unified_factuality.schema.versions import FORMAT_VERSION

RECORDS: dict[str, type] = {
    "document": ExportedDocument,
    "prediction": Prediction,
    "result": Result,
    "recipe": CorpusRecipe,
}


def path_of(name: str) -> Path:
    return shipped(f"schemas/{name}.schema.json")


def generate(name: str) -> dict[str, Any]:
    header = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$id": f"urn:unified-factuality:{name}:{FORMAT_VERSION}",
    }
    schema: dict[str, Any] = json.loads(msgspec.json.encode(header | msgspec.json.schema(RECORDS[name])))
    return schema


if __name__ == "__main__":
    for record in RECORDS:
        path_of(record).write_text(json.dumps(generate(record), indent=2) + "\n")
