"""Names a file's contents as git does, so that a work tree and a revision give one name to the same bytes."""

from __future__ import annotations


def blob_id(data: bytes, algorithm: str = "sha1") -> str:
    # Imported late, because a comparison of snapshots needs no id.
    import hashlib

    digest = hashlib.new(algorithm, b"blob %d\0" % len(data))
    digest.update(data)
    return digest.hexdigest()
