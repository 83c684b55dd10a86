"""The schema language: its values, parser and printer, subtyping, and binding a call to a schema."""
