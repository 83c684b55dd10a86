"""The Python files of one side: their text, their syntax trees, and where their imports lead."""
