"""A client of the API that holds every answer against the OpenAPI description."""

import copy
import re
from functools import cache

from jsonschema import Draft202012Validator

from segformer.webapp.api import PREFIX
from segformer.webapp.api.app import app
from tests.webapp.client import client_for


@cache
def strict_description():
    """A field that the description lacks is a fault too."""
    description = copy.deepcopy(app.openapi())
    for schema in description["components"]["schemas"].values():
        schema["additionalProperties"] = False
    return description


def check_against_description(response):
    response.read()
    description, request = strict_description(), response.request
    for path, methods in description["paths"].items():
        if re.search(re.sub(r"{\w+}", "[^/]+", path) + "$", request.url.path) and request.method.lower() in methods:
            described = methods[request.method.lower()]["responses"][str(response.status_code)]["content"]
            schema = described[response.headers["content-type"]]["schema"]
            if schema.get("format") != "binary":
                Draft202012Validator({**schema, "components": description["components"]}).validate(response.json())


def api_client(token=None, **options):
    client = client_for(
        url=f"http://localhost{PREFIX}", headers=token and {"Authorization": f"Bearer {token}"}, **options
    )
    client.event_hooks["response"] = [check_against_description]
    return client
