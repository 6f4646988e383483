"""Reads simulated events from a local Postgres, beside Postgres's own COPY of the same rows.

Run `make test-warehouses` once first, for the client. Each read is a process of its own, so that its memory shows.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import duckdb
from dbt_common.context import set_invocation_context

from landmark.connections.inputs import Fetcher
from landmark.connections.profiles import Profiles
from landmark.engines.duckdb.files import DuckDBFiles
from landmark.plan.settings import Settings

sys.path.append(str(Path(__file__).parents[1] / "tests" / "warehouses"))
import servers

MAX_RATIO, MAX_MEGABYTES = 2, 1000

_EVENTS = """
    select
        n as event_id,
        'customer-' || abs(hashint8(n)) % 500000 as customer_id,
        (array['view', 'view', 'cart', 'purchase'])[1 + n % 4] as event_type,
        event_time,
        event_time + interval '5 minutes' as available_at,
        cast(abs(hashint8(-n)) % 20000 / 100.0 as numeric(12, 2)) as value
    from generate_series(cast({first} as bigint), {last}) as n
    cross join lateral (select timestamptz '2023-01-01' + n * interval '6.3 seconds' as event_time) as times
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--read", nargs=3, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.read:
        print(json.dumps(read(*arguments.read)))
        return 0
    with servers.postgres() as target, TemporaryDirectory() as folder:
        Path(folder, "profiles.yml").write_text(json.dumps({"shop": {"outputs": {"prod": target}}}))
        return compare(target, folder, arguments.rows, arguments.repeats)


def compare(target: dict[str, object], folder: str, row_count: int, repeats: int) -> int:
    def psql(command: str) -> float:
        words = [f"host=127.0.0.1 port={target['port']} user=postgres", "--quiet", f"--command={command}"]
        settings = {"PGPASSWORD": servers.PASSWORD, "PGTZ": "UTC", "PGDATESTYLE": "ISO"}
        started = time.perf_counter()
        subprocess.run([servers.postgres_programs() / "psql", *words], env=os.environ | settings, check=True)
        return time.perf_counter() - started

    def landmark(mapping: str, copies: str) -> dict[str, float]:
        return json.loads(
            subprocess.check_output([sys.executable, __file__, "--read", folder, mapping, copies])
        )

    night = row_count // 700
    psql(f"create table events as {_EVENTS.format(first=1, last=row_count)}")
    psql("vacuum analyze events")
    copies, results = [], {"First read": [], "No load time": [], "A later night": []}
    for turn in range(repeats):
        copies.append(psql(f"\\copy events to '{folder}/events.txt'"))
        results["No load time"].append(landmark('{"available_at": null}', f"whole_{turn}"))
        results["First read"].append(landmark("{}", f"kept_{turn}"))
        first = row_count + turn * night + 1
        psql(f"insert into events {_EVENTS.format(first=first, last=first + night - 1)}")
        results["A later night"].append(landmark("{}", f"kept_{turn}"))

    print(
        f"{row_count:,} simulated events; the median of {repeats} turns. COPY to a file took {median(copies):.1f} s.\n"
    )
    print("| Read | Rows fetched | Seconds | Times COPY | Peak MB |\n|---|---|---|---|---|")
    is_met = True
    for name, turns in results.items():
        seconds, megabytes = (
            median(each["seconds"] for each in turns),
            max(each["megabytes"] for each in turns),
        )
        is_met &= seconds <= MAX_RATIO * median(copies) and megabytes < MAX_MEGABYTES
        print(
            f"| {name} | {turns[0]['fetched']} | {seconds:.1f} | {seconds / median(copies):.2f} | {megabytes:.0f} |"
        )
    print(
        f"\nThe targets, at most {MAX_RATIO} times COPY and under {MAX_MEGABYTES:,} MB, are {'met' if is_met else 'MISSED'}."
    )
    return 0 if is_met else 1


def read(folder: str, mapping: str, copies: str) -> dict[str, object]:
    """From before the client is imported until the copy is on disk. The memory is that of the whole process."""
    set_invocation_context(os.environ)
    settings = Settings.declared(
        {"events": {"connection": "prod", "from": "events", "columns": json.loads(mapping)}}
    )
    said: list[str] = []
    started = time.perf_counter()
    Fetcher(Profiles(folder, "shop"), Path(folder, copies), said.append).readers(
        DuckDBFiles(duckdb.connect()), settings
    )
    return {
        "seconds": time.perf_counter() - started,
        "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6,
        "fetched": said[-1].split("fetched ")[1].split()[0],
    }


if __name__ == "__main__":
    sys.exit(main())
