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


def heat(python, env, contender, shape):
    """Its figures; None if it fails or takes over two minutes."""
    command = [python, "-m", "benchmarks.peers.heat", contender, json.dumps(shape)]
    try:
        ran = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120, check=True)
    except subprocess.SubprocessError as error:
        print(f"{contender}: {str(error.stderr or 'too slow').strip().splitlines()[-1][:200]}")
        return None
    return json.loads(ran.stdout.splitlines()[-1])


def compare(python, env, names, shape, repeats):
    """Each contender's heats. They take turns, so that a slow minute of the machine's is not one contender's alone."""
    heats = {name: [] for name in names}
    for _ in range(repeats):
        for name in names:
            if None not in heats[name]:
                heats[name].append(heat(python, env, CONTENDERS[name], shape))
    return heats


def medians(heats):
    return None if None in heats else {name: statistics.median(each[name] for each in heats) for name in heats[0]}


def described(heats):
    if None in heats:
        return "failed"
    figures = "{turnaround:8.1f} ms {rate:7.1f} cycles/s {megabytes:6.1f} MB".format(**medians(heats))
    return f"{figures}   cycles/s by heat: {[round(each['rate'], 1) for each in heats]}"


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
        names = [name for name, contender in CONTENDERS.items() if contender in options.only]
        for shape, numbers in SHAPES.items():
            for name, heats in compare(options.python, env, names, numbers, options.repeats).items():
                results.setdefault(shape, {})[name] = medians(heats)
                print(f"{shape:28}{name:28}{described(heats)}", flush=True)
    if options.plot:
        subprocess.run(
            [options.python, "-m", "benchmarks.peers.plot", options.plot], input=json.dumps(results), text=True
        )


main()
