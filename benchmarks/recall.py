"""How much of the evidence a search finds, and how fast, through the HTTP API with default settings.

    python -m benchmarks.recall locomo10.json                 the share of the evidence in the top 10
    python -m benchmarks.recall locomo10.json --size 100000   the time of a query among so many memories

The file is LoCoMo's (Maharana and others, 2024; github.com/snap-research/locomo), or any in its format.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections import defaultdict
from itertools import count
from pathlib import Path

from tests.durability.evidence import in_database
from tests.harness.service import Service

UNANSWERABLE = 5
"""LoCoMo's category of questions with a false premise."""


def turns(conversation, captions=True):
    """Each turn's id, and its text as a transcript would have it."""
    for session in count(1):
        if f"session_{session}" not in conversation:
            return
        for turn in conversation[f"session_{session}"]:
            photo = f" [shares {turn['blip_caption']}]" if captions and "blip_caption" in turn else ""
            stamp = conversation[f"session_{session}_date_time"]
            yield turn["dia_id"], f"[{stamp}] {turn['speaker']}: {turn['text']}{photo}"


def quality(service, samples, captions):
    shares = defaultdict(list)
    for sample in samples:
        path = f"/v1/agents/{service.agent()}/memories"
        said = {
            service.post(path, {"text": text})["id"]: turn for turn, text in turns(sample["conversation"], captions)
        }
        for asked in sample["qa"]:
            if evidence := set(asked["evidence"]) & set(said.values()):
                found = {said[memory["id"]] for memory in service.get(path, q=asked["question"], limit=10)["items"]}
                shares[asked["category"]].append(len(evidence & found) / len(evidence))
    groups = {f"category {category}": found for category, found in sorted(shares.items())}
    groups["answerable"] = [share for category in shares if category != UNANSWERABLE for share in shares[category]]
    groups["all"] = [share for found in shares.values() for share in found]
    for name, found in groups.items():
        print(f"{name:<12}{statistics.mean(found):.3f} of the evidence, over {len(found)} questions")


def speed(service, samples, size):
    """The memories are the turns' sentences, shuffled: each differs, and all compete for the same words."""
    texts = [text for sample in samples for _, text in turns(sample["conversation"])]
    sentences = [part for text in texts for part in text.split(": ", 1)[1].split(". ")]
    path, chance = f"/v1/agents/{service.agent()}/memories", random.Random(0)
    started = time.monotonic()
    for start in range(0, size, 1000):
        heads = (texts[n % len(texts)].split(": ", 1)[0] for n in range(start, min(start + 1000, size)))
        batch = [{"text": f"{head}: {'. '.join(chance.sample(sentences, 2))}"} for head in heads]
        service.post(f"{path}/import", {"items": batch})
    print(f"imported {size:,} in {time.monotonic() - started:.0f} s")
    service.get(path, q="anything")
    waiting = "SELECT count(*) FROM memories WHERE embedded_by = '' OR terms IS NULL"
    while in_database(service.addresses.database_url, lambda database: database.fetchval(waiting)):
        time.sleep(2)
    print(f"all searchable by meaning after {time.monotonic() - started:.0f} s")
    took = []
    for asked in [asked for sample in samples for asked in sample["qa"]][:200]:
        started = time.perf_counter()
        service.get(path, q=asked["question"], limit=10)
        took.append(1000 * (time.perf_counter() - started))
    print(f"a query: median {statistics.median(took):.0f} ms, p95 {statistics.quantiles(took, n=20)[-1]:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--size", type=int)
    parser.add_argument("--no-captions", action="store_true", help="leave out what shared photos show")
    parser.add_argument("--embeddings", help="another model, or none")
    given = parser.parse_args()
    samples = json.loads(given.file.read_text("utf-8-sig"))
    with tempfile.TemporaryDirectory() as folder, Service(folder, PERDURE_EMBEDDINGS=given.embeddings) as service:
        service.start("--no-worker")
        if given.size:
            speed(service, samples, given.size)
        else:
            quality(service, samples, not given.no_captions)


if __name__ == "__main__":
    main()
