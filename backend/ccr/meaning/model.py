"""An ONNX sentence embedding model, from a folder."""

import os
from importlib import import_module
from types import ModuleType

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation
from xxhash import xxh3_64

from ccr.errors import CcrError

WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
CHECKSUM = "checksum"
"""Written after a download, since damaged weights may still load."""
_MOST_TOKENS = 192
_ERRORS_ONLY = 3
_NO_TELEMETRY = "ORT_DISABLE_TELEMETRY"
Vector = NDArray[np.float32]


def _runtime() -> ModuleType:
    """On import it starts to report to its makers, unless this is set. An agent that ccr starts must not inherit it."""
    was_set = _NO_TELEMETRY in os.environ
    os.environ[_NO_TELEMETRY] = "1"
    try:
        return import_module("onnxruntime")
    finally:
        if not was_set:
            del os.environ[_NO_TELEMETRY]


def files_in(folder: str) -> list[str]:
    weights = next((name for name in WEIGHTS if os.path.isfile(f"{folder}/{name}")), WEIGHTS[-1])
    return [f"{folder}/{weights}", f"{folder}/{TOKENIZER}"]


def checksum_of(folder: str) -> str:
    checksum = xxh3_64()
    for path in files_in(folder):
        with open(path, "rb") as file:
            while block := file.read(1 << 20):
                checksum.update(block)
    return checksum.hexdigest()


class Model:
    def __init__(self, folder: str) -> None:
        weights, tokenizer = files_in(folder)
        onnxruntime = _runtime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, _ERRORS_ONLY
        try:
            self.id = checksum_of(folder)
            if os.path.exists(f"{folder}/{CHECKSUM}"):
                with open(f"{folder}/{CHECKSUM}", "rb") as file:
                    if file.read() != self.id.encode():
                        raise ValueError("checksum mismatch")
            self._tokenizer = Tokenizer.from_file(tokenizer).compile()
            self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
            self._inputs = [one.name for one in self._session.get_inputs()]
            self.embed("")
        except Exception as error:  # Neither library has an exception class of its own.
            reason = getattr(error, "strerror", None) or str(error).partition("\n")[0][:200]
            raise CcrError("meaning.unusable", folder=folder, reason=reason) from error

    def embed(self, text: str) -> Vector:
        """The mean of the tokens' vectors, of length 1."""
        text = text.encode(errors="replace").decode()
        ids = np.array([self._tokenizer.encode(text, padding=None, truncation=Truncation(_MOST_TOKENS)).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        return unit(np.atleast_2d(output).mean(axis=0))


def unit(vectors: NDArray[np.generic]) -> Vector:
    floats = vectors.astype(np.float32)
    floats /= np.linalg.norm(floats, axis=-1, keepdims=True).clip(1e-9)
    return floats
