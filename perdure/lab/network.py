"""A small policy network, fitted to examples by scikit-learn. Using one needs only numpy."""

import io
import warnings
import zlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from perdure.errors import Invalid
from perdure.lab.files import write

LAYERS = (128, 64)
LARGEST = 50_000_000
Vector = NDArray[np.float32]


@dataclass(frozen=True)
class Network:
    arrays: list[Vector]
    """Each layer's weights, and then its bias."""
    moves: list[str]
    cues: list[str]
    """The names of its inputs, where they depend on what it was trained on."""

    def choose(self, seen: Vector, allowed: Collection[str] | None = None) -> tuple[str, float]:
        """The likeliest move, and how likely it is."""
        *hidden, (weights, bias) = zip(self.arrays[::2], self.arrays[1::2], strict=True)
        for inner, shift in hidden:
            seen = np.maximum(seen @ inner + shift, 0)
        scores = seen @ weights + bias
        if allowed is not None:
            scores = np.where([move in allowed for move in self.moves], scores, -1e9)
        return self.moves[int(scores.argmax())], float(1 / np.exp(scores - scores.max()).sum())

    def save(self, file: Path) -> None:
        np.savez_compressed(packed := io.BytesIO(), *self.arrays, moves=self.moves, cues=self.cues)
        write(file, packed.getvalue())


def load(file: Path) -> Network:
    """No error quotes the file: whoever named it may not be allowed to read it."""
    try:
        if not file.is_file() or file.stat().st_size > LARGEST:
            raise Invalid(f"there is no file {file} of at most {LARGEST:,} bytes", "network")
        return _load(file, file.stat().st_mtime_ns)
    except (OSError, EOFError, BadZipFile, zlib.error, MemoryError, ValueError, TypeError, IndexError):
        raise Invalid(f"{file} is not a network from `perdure lab fit`", "network") from None


@lru_cache(maxsize=8)
def _load(file: Path, version: int) -> Network:
    with file.open("rb") as stream, np.load(stream) as stored:
        if sum(member.file_size for member in stored.zip.infolist()) > LARGEST:
            raise Invalid(f"{file} unpacks to more than {LARGEST:,} bytes", "network")
        moves, cues = ([str(word) for word in stored.get(name, ())] for name in ("moves", "cues"))
        found = Network([stored[name] for name in stored.files if name.startswith("arr_")], moves, cues)
    if cues:
        found.choose(np.zeros(len(cues), np.float32), moves)  # It raises if the layers do not fit together.
    return found


def fit(lessons: Iterable[tuple[Vector, str]], moves: Sequence[str], cues: Sequence[str], seed: int) -> Network:
    try:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier
        from threadpoolctl import threadpool_limits
    except ImportError:
        raise Invalid("training needs scikit-learn: install Perdure with its `lab` extra") from None
    # Each situation counts once, so that the rare ones are learned as well as the usual.
    distinct = {seen.tobytes(): (seen, moves.index(move)) for seen, move in lessons}
    inputs, answers = np.array([seen for seen, _ in distinct.values()]), [move for _, move in distinct.values()]
    if len(set(answers)) < 3:
        raise Invalid("the set has too few examples to learn from")
    # Matrices this small only wait for one another's threads; and a small set may well use all its passes.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = MLPClassifier(LAYERS, alpha=1e-3, max_iter=400, tol=1e-5, random_state=seed).fit(inputs, answers)
    weights, bias = np.zeros((LAYERS[-1], len(moves))), np.full(len(moves), -1e4)  # A move never shown is never made.
    weights[:, model.classes_], bias[model.classes_] = model.coefs_[-1], model.intercepts_[-1]
    layers = [*zip(model.coefs_[:-1], model.intercepts_[:-1], strict=True), (weights, bias)]
    return Network([array.astype(np.float32) for layer in layers for array in layer], list(moves), list(cues))
