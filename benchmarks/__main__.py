"""`make bench`: our speed beside the peers', in one run. The other modules here are run one by one."""

import os
import platform

from benchmarks import cluster, engine, matches, native, review, startup, workers

if __name__ == "__main__":
    print(f"Python {platform.python_version()} on {platform.platform()}, {os.cpu_count()} cores")
    for benchmark in (engine, native, startup, matches, workers, cluster, review):
        print(f"\n{(benchmark.__doc__ or '').splitlines()[0]}")
        for row in benchmark.rows():
            print(row, flush=True)
