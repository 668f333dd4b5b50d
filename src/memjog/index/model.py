"""The embedding model: finding it, fetching it and running it. Its libraries load only when it does."""

from __future__ import annotations

import functools
import importlib.util
import os
import zlib
from contextlib import suppress

from memjog.errors import MemjogError
from memjog.memory.text import shorten
from memjog.store.versions import RecordFormat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    import numpy as np
    from numpy.typing import NDArray

    Vector = NDArray[np.float32]

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_LIBRARIES = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")
_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_MOST_TOKENS = 256
_NOTE = RecordFormat()
"""From the name of the model that was last fetched to its folder."""
_UNRELATED = ("The kettle is boiling.", "Rotate the signing keys.", "Who won the match?", "It compiles slowly.")


class NoModelError(MemjogError):
    """Semantic ranking cannot run, so keywords serve."""


def locate(home: str, name: str) -> str:
    """The model's folder on this machine. It never uses the network."""
    _require_libraries()
    if _is_folder(name):
        folder = os.path.join(home, os.path.expanduser(name))
        if not _graph(folder):
            raise NoModelError(
                f"{folder} does not hold {_TOKENIZER} and model.onnx (or onnx/model.onnx)."
                " Put them there, or change `semantic_model`."
            )
        return folder
    # An agent may be started without the variables that the person's shell has, so `fetch` leaves a note.
    with suppress(MemjogError, OSError):
        folder = str(_NOTE.read(_note_path(home)).get(name, ""))
        if _graph(folder):
            return folder
    with suppress(OSError, ValueError):
        folder = _hub_snapshot(name)
        if _graph(folder):
            return folder
    raise NoModelError(f"The model {name} has not been downloaded. Run `memjog reload`.")


def fetch(home: str, name: str) -> str:
    """The model's folder, after a download from the Hugging Face hub if it is not here yet."""
    _require_libraries()
    try:
        folder = locate(home, name)
    except NoModelError:
        if _is_folder(name):
            raise
        folder = _download(name)
    with suppress(OSError):
        _NOTE.write(_note_path(home), {name: folder}, durable=False)
    return folder


def mark(folder: str) -> int:
    """Differs from one model to another, so that their vectors are never compared."""
    graph = os.path.realpath(_graph(folder))
    status = os.stat(graph)
    return zlib.crc32(os.fsencode(f"{graph} {status.st_size} {status.st_mtime_ns}"))


@functools.lru_cache(maxsize=1)
def load(folder: str, mark: int, *, briefly: bool) -> Model:
    """A model that is used `briefly` starts sooner and runs slower."""
    try:
        return Model(folder, mark, briefly)
    except Exception as error:  # noqa: BLE001 - these libraries raise bare Exception for a damaged file
        cause = _cause(error)
        raise NoModelError(
            f"The model in {folder} cannot be loaded ({cause}). Replace or delete it, then run `memjog reload`."
        ) from None


class Model:
    """A transformer in ONNX form whose token vectors, averaged, stand for a text."""

    def __init__(self, folder: str, mark: int, briefly: bool) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        if briefly:  # starting numpy's threads takes longer than all the arithmetic
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if briefly:
            options.intra_op_num_threads = 1
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(_graph(folder), options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        tokenizer = tokenizers.Tokenizer.from_file(os.path.join(folder, _TOKENIZER))
        if hasattr(tokenizer, "compile"):
            self._encode = functools.partial(tokenizer.compile().encode, padding=None, truncation=None)
        else:  # before tokenizers 1.0
            tokenizer.no_padding()  # type: ignore[attr-defined]
            tokenizer.no_truncation()  # type: ignore[attr-defined]
            self._encode = tokenizer.encode  # type: ignore[attr-defined]
        self.mark = mark
        vectors = [self.embed(text) for text in _UNRELATED]
        self.width = len(vectors[0])
        pairs = [float(a @ b) for number, a in enumerate(vectors) for b in vectors[:number]]
        self.chance = min(max(sum(pairs) / len(pairs), 0), 0.95)
        """The cosine of texts that have nothing in common: near 0 for some models, 0.7 for others."""

    def embed(self, text: str) -> Vector:
        """Of length 1. One text at a time: with a quantised model, a batch would change its members' vectors."""
        return _unit(self._run(self._encode(text).ids).mean(axis=0))

    def embed_weighted(self, words: Sequence[tuple[str, float]]) -> Vector:
        """Like `embed` for the words joined, with each having the given say in the average."""
        import numpy as np

        frame = self._encode("").ids
        opening, closing = frame[:-1], frame[-1:]
        ids, weights = list(opening), [0.0] * len(opening)
        for word, weight in words:
            pieces = self._encode(f" {word}", add_special_tokens=False).ids
            ids += pieces
            weights += [weight] * len(pieces)
        tokens = self._run(ids + closing)
        return _unit(np.array([*weights, *[0.0] * len(closing)], np.float32)[: len(tokens)] @ tokens)

    def _run(self, ids: list[int]) -> Vector:
        import numpy as np

        given = np.array([ids if len(ids) <= _MOST_TOKENS else ids[: _MOST_TOKENS - 1] + ids[-1:]], np.int64)
        known = {"input_ids": given, "attention_mask": np.ones_like(given), "token_type_ids": 0 * given}
        outputs = self._session.run(None, {name: known[name] for name in self._inputs})
        per_token = [output for output in outputs if output.ndim == 3]
        if not per_token:
            raise ValueError("it gives no vector for each token")
        return np.asarray(per_token[0][0], np.float32)


def _unit(vector: Vector) -> Vector:
    return vector / (float(vector @ vector) ** 0.5 or 1)


def _cause(error: Exception) -> str:
    return shorten(str(error).partition(". ")[0], 200)


def _require_libraries() -> None:
    if missing := [name for name in _LIBRARIES if not importlib.util.find_spec(name)]:
        raise NoModelError(f"Semantic ranking needs {missing[0]}. Install memjog with its extra: memjog[semantic].")


def _is_folder(name: str) -> bool:
    """As against the hub's `owner/model`."""
    return os.path.isabs(name) or name.startswith(("~", ".")) or name.count("/") != 1


def _graph(folder: str) -> str:
    """The path of the ONNX file, or nothing if the folder is not a whole model."""
    if not (folder and os.path.isfile(os.path.join(folder, _TOKENIZER))):
        return ""
    return next(filter(os.path.isfile, (os.path.join(folder, graph) for graph in _GRAPHS)), "")


def _note_path(home: str) -> str:
    return os.path.join(home, "cache", "model.json")


def _hub_snapshot(name: str) -> str:
    """By the hub's documented cache layout, since importing its client would double the hook's time."""
    caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    hub_home = os.environ.get("HF_HOME") or os.path.join(caches, "huggingface")
    cache = os.path.expanduser(os.environ.get("HF_HUB_CACHE") or os.path.join(hub_home, "hub"))
    repository = os.path.join(cache, "models--" + name.replace("/", "--"))
    with open(os.path.join(repository, "refs", "main"), encoding="utf-8") as file:
        return os.path.join(repository, "snapshots", file.read().strip())


def _download(name: str) -> str:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    advice = "Check the network and `semantic_model`, then run `memjog reload`."
    try:
        folder = os.path.dirname(hf_hub_download(name, _TOKENIZER))
        for graph in _GRAPHS:
            with suppress(EntryNotFoundError):
                hf_hub_download(name, graph)
                return folder
    except Exception as error:  # noqa: BLE001 - which HTTP library's errors come through differs by release
        cause = _cause(error)
        raise NoModelError(f"The model {name} could not be downloaded ({cause}). {advice}") from None
    raise NoModelError(f"No ONNX file of the model {name} could be downloaded. {advice}")
