"""Tells a saved model from a snapshot by its first bytes. Every run imports this, so it imports little."""

from __future__ import annotations

ZIP_START = b"PK\3\4"
# A file with such a name is never a snapshot, even if it is empty or its start is damaged.
_MODEL_SUFFIXES = (".pt", ".pt2", ".pth", ".ptl", ".pte", ".ckpt", ".onnx", ".safetensors", ".gguf")


def is_model(head: bytes, name: str = "") -> bool:
    """Whether a file is meant as a model, readable or not. `head` is its first 64 bytes."""
    return head.startswith(ZIP_START) or foreign_format(head) is not None or name.lower().endswith(_MODEL_SUFFIXES)


def foreign_format(head: bytes) -> str | None:
    """What the file is, if it is a kind of model that we do not read. No text starts like any of these."""
    if head.startswith(b"GGUF") and head[6:8] == b"\0\0":
        return "a GGUF file"
    if head.startswith(b"\x89HDF"):
        return "an HDF5 file"
    if head[:2] in (b"\x80\2", b"\x80\3", b"\x80\4", b"\x80\5"):
        return "a pickle, such as an old checkpoint from torch.save"
    if head[4:9] == b"\0\0\0\0{":
        return "a safetensors file, which holds weights and no graph"
    # An ONNX model opens with two fields of a protocol buffer: its version, and then its producer or its graph.
    if head[:1] == b"\x08" and head[2:3] in (b"\x12", b"\x3a"):
        return "an ONNX model"
    # A flatbuffer opens with a small offset, and then four letters that name its kind.
    if head[2:4] == b"\0\0":
        return _FLATBUFFERS.get(head[4:8])
    return None


_FLATBUFFERS = {
    b"ET12": "an ExecuTorch program (.pte)",
    b"PTMF": "a PyTorch Mobile flatbuffer",
    b"TFL3": "a TensorFlow Lite model",
}
