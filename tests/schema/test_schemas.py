import json
import tomllib

import jsonschema
import msgspec
import pytest

from unified_factuality import Store
from unified_factuality.paths import shipped
from unified_factuality.schema import json_schemas


def validator(name):
    return jsonschema.Draft202012Validator(json.loads(json_schemas.path_of(name).read_text()))


@pytest.mark.parametrize("name", json_schemas.RECORDS)
def test_files_are_in_step(name):
    """Rewrite them with: python -m unified_factuality.schema.json_schemas"""
    assert validator(name).schema == json_schemas.generate(name)


def test_recipes_and_samples_are_valid(sample_store):
    for path in shipped("converters").glob("*/recipe.toml"):
        validator("recipe").validate(tomllib.loads(path.read_text("utf-8")))
    store, check = Store(sample_store), validator("document")
    rows = [json.loads(msgspec.json.encode(d)) for config in store.configs for d in store.documents(config)]
    assert all(map(check.is_valid, rows))
    assert not check.is_valid(rows[0] | {"score": 4})
