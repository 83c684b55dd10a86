from schemacheck import parse
from schemacheck.schema.subtyping import is_subtype
from tests.support.verdicts import TYPES_FILE, recorded, taking


def type_of(text):
    return parse(taking(text)).arguments[0].type


def test_every_pair_of_the_recorded_types_is_ordered_as_torch_orders_it():
    rows = recorded(TYPES_FILE)
    types = {text: type_of(text) for text in rows}
    for narrow, row in rows.items():
        theirs = [wide for wide, mark in zip(rows, row, strict=True) if mark == "x"]
        assert [wide for wide in rows if is_subtype(types[narrow], types[wide])] == theirs, narrow
