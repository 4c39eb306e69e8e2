"""Reads and writes a file of named arrays, in the layout of CTranslate2's model.bin."""

import struct
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

Tensor = NDArray[Any]

_VERSION, _KIND, _REVISION = 6, "TransformerEncoderSpec", 1
_TYPES = ("float32", "int8", "int16")


def read_tensors(path: Path) -> dict[str, Tensor]:
    """The file's arrays by name. They are mapped, so loading takes no time, and processes share the memory."""
    mapped, tensors = np.asarray(np.memmap(path, mode="r")), {}
    with path.open("rb") as file:
        _read_numbers(file, "I"), _read_text(file)
        _, count = _read_numbers(file, "II")
        for _ in range(count):
            name, (rank,) = _read_text(file), _read_numbers(file, "B")
            if not name:
                raise ValueError(f"A part of {path} is zeroed.")
            *shape, kind, size = _read_numbers(file, f"{rank}IBI")
            tensors[name] = np.ndarray(shape, _TYPES[kind], mapped, offset=file.tell())
            file.seek(size, 1)
    return tensors


def write_tensors(path: Path, tensors: Iterable[tuple[str, Tensor]]) -> None:
    """Writes each array as it comes, so that only one is in memory."""
    start, count = struct.pack("<I", _VERSION) + _packed_text(_KIND), 0
    with path.open("wb") as file:
        file.seek(len(start) + struct.calcsize("<II"))
        for name, tensor in tensors:
            described = (tensor.ndim, *tensor.shape, _TYPES.index(tensor.dtype.name), tensor.nbytes)
            file.writelines([_packed_text(name), struct.pack(f"<B{tensor.ndim}IBI", *described), tensor.tobytes()])
            count += 1
        file.write(struct.pack("<I", 0))  # No array has a second name.
        file.seek(0)
        file.write(start + struct.pack("<II", _REVISION, count))


def _read_numbers(file: BinaryIO, layout: str) -> tuple[int, ...]:
    return struct.unpack(f"<{layout}", file.read(struct.calcsize(f"<{layout}")))


def _read_text(file: BinaryIO) -> str:
    return file.read(*_read_numbers(file, "H"))[:-1].decode()


def _packed_text(text: str) -> bytes:
    return struct.pack("<H", len(text.encode()) + 1) + text.encode() + b"\0"
