"""Perdure beside a bare loop and three durable peers, on one Postgres, one Temporal and one stand-in for the model."""

import argparse
import json
import os
import statistics
import subprocess

from benchmarks.stack import stack

CONTENDERS = {
    "Perdure": "perdure",
    "LangGraph on Postgres": "langgraph",
    "Pydantic AI on DBOS": "pydantic_dbos",
    "Pydantic AI on Temporal": "pydantic_temporal",
    "bare SDK loop, not durable": "bare_sdk",
}
SHAPES = {  # Jobs, steps, the model's seconds, and the bytes of a file.
    "1 job of 20 steps": (1, 20, 0, 2000),
    "1 job of 200 steps": (1, 200, 0, 2000),
    "a 1 s model, 20 KB results": (1, 20, 1, 20_000),
    "50 jobs of 20 steps": (50, 20, 0, 2000),
}


def heat(python, env, contender, shape, repeats):
    """The median of each figure; None for a contender that fails or takes over two minutes."""
    command, found = [python, "-m", "benchmarks.peers.heat", contender, json.dumps(shape)], []
    for _ in range(repeats):
        try:
            ran = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120, check=True)
        except subprocess.SubprocessError as error:
            print(f"{contender}: {str(error.stderr or 'too slow').strip().splitlines()[-1][:200]}")
            return None
        found.append(json.loads(ran.stdout.splitlines()[-1]))
    return {name: statistics.median(each[name] for each in found) for name in found[0]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="that of an environment with requirements.txt installed")
    parser.add_argument("--only", nargs="+", default=CONTENDERS.values(), choices=CONTENDERS.values())
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--plot", help="an SVG to write")
    options, results = parser.parse_args(), {}
    with stack() as service:
        env = os.environ | {
            **{name: service.env[name] for name in ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY")},
            "PERDURE_URL": service.url,
            "PERDURE_TOKEN": service.token,
            "BENCH_DATABASE": service.addresses.database_url,
            "BENCH_TEMPORAL": service.addresses.temporal_address,
        }
        for shape, numbers in SHAPES.items():
            for name, contender in CONTENDERS.items():
                if contender in options.only:
                    found = heat(options.python, env, contender, numbers, options.repeats)
                    results.setdefault(shape, {})[name] = found
                    shown = found and "{turnaround:8.1f} ms {rate:7.1f} cycles/s {megabytes:6.1f} MB".format(**found)
                    print(f"{shape:28}{name:28}{shown or 'failed'}", flush=True)
    if options.plot:
        subprocess.run(
            [options.python, "-m", "benchmarks.peers.plot", options.plot], input=json.dumps(results), text=True
        )


main()
