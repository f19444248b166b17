"""Usage: check_schema.py SCHEMA YAML_FILE... Prints "valid" or "invalid" for each file, one to a line."""

import json
import sys

import jsonschema
import yaml

with open(sys.argv[1]) as schema_file:
    schema = json.load(schema_file)
jsonschema.Draft7Validator.check_schema(schema)
for name in sys.argv[2:]:
    with open(name) as document:
        print("valid" if jsonschema.Draft7Validator(schema).is_valid(yaml.safe_load(document)) else "invalid")
