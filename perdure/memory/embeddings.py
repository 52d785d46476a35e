"""Vectors for texts: from a small model run here, or from an endpoint. Nothing is loaded until it is needed."""

import asyncio
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path

import httpx

from perdure.errors import Unavailable
from perdure.settings import Settings

Vector = list[float]

FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
LONGEST_TOKENS = 256
RETRY_SECONDS = 60


class Embeddings:
    def __init__(self, settings: Settings) -> None:
        self.name = settings.embeddings
        self._settings = settings
        self._loading: Future[Callable[[str], Vector]] | None = None
        self._began = self._failed_at = -float("inf")

    @property
    def enabled(self) -> bool:
        """False for a while after a failure, so that no search waits for the same one again."""
        return self.name != "none" and time.monotonic() > self._failed_at + RETRY_SECONDS

    @property
    def loaded(self) -> bool:
        return bool(self._settings.embeddings_url or (self._loading and self._loading.done()))

    @property
    def loading_for(self) -> float:
        """Seconds since the load that is under way began."""
        return time.monotonic() - self._began if self._loading and not self.loaded else 0

    def load(self) -> None:
        """Returns at once."""
        if not (self._loading or self._settings.embeddings_url):
            self._loading, self._began = _in_background(self.name), time.monotonic()

    async def embed(self, texts: Sequence[str]) -> list[Vector]:
        """Raises `Unavailable`, with the cause."""
        try:
            if self._settings.embeddings_url:
                return await self._ask_endpoint(texts)
            self.load()
            assert self._loading is not None
            model = await asyncio.shield(asyncio.wrap_future(self._loading))
            return await asyncio.to_thread(lambda: [model(text) for text in texts])
        except Exception as error:  # The hub, the tokenizer and the runtime each have errors of their own.
            cause = f"{self.name} gave no embeddings: {type(error).__name__}: {str(error).partition(chr(10))[0][:200]}"
            self._failed_at, self._loading = time.monotonic(), None
            raise Unavailable(cause) from None

    async def fault(self) -> str | None:
        """Why it gives no vectors, if it gives none."""
        try:
            await asyncio.wait_for(self.embed(["Is this working?"]), 30)
        except (Unavailable, TimeoutError) as error:
            return str(error) or f"{self.name} did not answer in 30 s"
        return None

    async def _ask_endpoint(self, texts: Sequence[str]) -> list[Vector]:
        url, key = self._settings.embeddings_url, self._settings.embeddings_key
        headers = {"Authorization": f"Bearer {key.get_secret_value()}"} if key else {}
        async with await asyncio.to_thread(httpx.AsyncClient, base_url=url or "", headers=headers, timeout=30) as http:
            response = await http.post("embeddings", json={"model": self.name, "input": [t[:4000] for t in texts]})
        if not response.is_success:
            raise ValueError(f"the endpoint answered {response.status_code}")
        vectors = {item["index"]: item["embedding"] for item in response.json()["data"]}
        return [_unit(vectors[index]) for index in range(len(texts))]


def _unit(vector: Vector) -> Vector:
    length = sum(value * value for value in vector) ** 0.5
    return [value / length for value in vector]


def _in_background(name: str) -> Future[Callable[[str], Vector]]:
    """On a daemon thread, so that a slow download never holds up the process's exit."""
    future: Future[Callable[[str], Vector]] = Future()

    def load() -> None:
        try:
            future.set_result(_load(name))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=load, name="embeddings", daemon=True).start()
    return future


def _load(name: str) -> Callable[[str], Vector]:
    import numpy
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    vocabulary, weights = (_fetch(name, file) for file in FILES)
    tokenizer = Tokenizer.from_file(vocabulary).compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    wanted = [given.name for given in session.get_inputs()]

    def embed(text: str) -> Vector:
        # One at a time: a quantised model's answer would depend on the rest of its batch.
        ids = numpy.array([tokenizer.encode(text, padding=None, truncation=Truncation(LONGEST_TOKENS)).ids], "int64")
        inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        return _unit(session.run(None, {key: inputs[key] for key in wanted})[0][0].mean(axis=0).tolist())

    return embed


def _fetch(name: str, file: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if Path(name).is_absolute():
        return str(Path(name, file))
    cached = try_to_load_from_cache(name, file)
    return cached if isinstance(cached, str) else hf_hub_download(name, file)
