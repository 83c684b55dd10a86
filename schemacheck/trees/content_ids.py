"""Names a file's contents as git does, so that a work tree and a revision give one name to the same bytes."""

from __future__ import annotations

_SHA256_DIGITS = 64


def blob_id(data: bytes, algorithm: str = "sha1") -> str:
    # Imported late, because a comparison of snapshots needs no id.
    import hashlib

    # A run names thousands of files, and `hashlib.new` is slower.
    new_digest = {"sha1": hashlib.sha1, "sha256": hashlib.sha256}[algorithm]
    digest = new_digest(b"blob %d\0" % len(data))
    digest.update(data)
    return digest.hexdigest()


def has_id(data: bytes, object_id: str) -> bool:
    """An id's length tells its algorithm, so git need not be asked."""
    return blob_id(data, "sha256" if len(object_id) == _SHA256_DIGITS else "sha1") == object_id
