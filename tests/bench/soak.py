"""Keeps a node under constant load, and prints its throughput and memory for each minute."""

import argparse
from pathlib import Path

import machine
from subject import started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("forgium", type=Path, help="the binary")
    parser.add_argument("--minutes", type=int, default=20)
    parser.add_argument("--connections", type=int, default=64)
    parser.add_argument("--model-ms", type=int, default=0, help="how long a model call takes; 0 is full speed")
    args = parser.parse_args()
    machine.prepare()
    print("| Minute | Turns/s | p99 ms | MB | Errors |\n| ---: | ---: | ---: | ---: | ---: |")
    with machine.private_postgres() as postgres, started(args.forgium.resolve(), postgres, args.model_ms) as subject:
        for minute in range(1, args.minutes + 1):
            figures = machine.load(subject.running, args.connections, 60, 2 * args.model_ms)
            cells = [f"{figures[name]:,.0f}" for name in ("turns_per_s", "p99_ms", "rss_mb", "errors")]
            print(f"| {minute} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
