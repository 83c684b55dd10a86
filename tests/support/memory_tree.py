"""A source tree held in a dict, for testing the readers."""

from schemacheck.trees.content_ids import blob_id


class MemoryTree:
    def __init__(self, files, defines=None):
        self.files = {path: text if isinstance(text, bytes) else text.encode() for path, text in files.items()}
        self._defines = defines or {}

    def paths(self):
        return self.files.keys()

    def read(self, path):
        return self.files[path]

    def content_id(self, path):
        return blob_id(self.files[path])

    def defines(self, path):
        return self._defines
