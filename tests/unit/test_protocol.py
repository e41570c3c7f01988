import jsonschema

import herdr.server.handlers  # noqa: F401  (registers the handlers)
from herdr.events import ids
from herdr.events.base import STORED
from herdr.model.applying import APPLIERS
from herdr.protocol.catalogue import METHODS
from herdr.protocol.schema import api_schema
from herdr.server.call import HANDLERS
from scripts import api_reference


def test_every_declared_method_has_a_handler():
    assert {params.declaration.name for params in HANDLERS} == set(METHODS)


def test_every_stored_event_can_be_applied():
    assert set(STORED.values()) == set(APPLIERS)


def test_the_request_schema_takes_what_the_server_takes():
    document = api_schema()
    schema = {**document["schemas"]["request"], "schemas": document["schemas"]}
    validator = jsonschema.Draft202012Validator(schema)
    request = {"id": "1", "method": "pane.split", "params": {"direction": "down"}}
    assert validator.is_valid(request)
    assert not validator.is_valid({**request, "params": {"direction": "up"}})


def test_the_method_reference_is_current():
    assert api_reference.PAGE.read_text() == api_reference.page(), "run `make generate`"


def test_counters_are_bijective_base_32():
    assert [ids.spell(n) for n in (9, 10, 18, 31, 32, 33, 64)] == [*"9AJZ0", "11", "10"]
    assert all(ids.counter_of(ids.pane_id("w1", n)) == n for n in range(1, 2000))
