"""A source tree held in a dict, for testing the readers."""


class MemoryTree:
    def __init__(self, files, defines=None):
        self.files = {path: text if isinstance(text, bytes) else text.encode() for path, text in files.items()}
        self._defines = defines or {}

    def paths(self):
        return self.files.keys()

    def read(self, path):
        return self.files[path]

    def defines(self, path):
        return self._defines
