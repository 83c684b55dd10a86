"""The earlier home of these names."""

from schemacheck.allowlist.entry import Entry as Entry
from schemacheck.allowlist.reading import parse_entries as parse_entries
from schemacheck.allowlist.reading import read_allowlist as read_allowlist
