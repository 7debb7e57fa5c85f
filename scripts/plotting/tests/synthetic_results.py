"""Builds results files with synthetic times, so that a test controls which implementation is fastest."""

import json
import statistics

from plotting import program

BYTES = 1_000_000  # A time of 10 us corresponds to 100 GB/s.
DEFAULT_TIMES = {"floor": 10, "merge_path": 12.5, "equal_tiles": 20, "auto": 12.5, "cub_segmented": 25}
SKIPPED = {"status": "out of memory", "skipped": True}
WRONG = {"status": "mismatch at index 7"}


def make_case(workload, lengths=(4, 4), times=DEFAULT_TIMES, operation="reduce", **axes):
    """Returns the rows of one case. A value of `times` is a time in us, or a dict of row fields."""
    items = sum(lengths)
    axes_suffix = "".join(f"/{axis}:{value}" for axis, value in {"op": "sum", **axes}.items())
    return [
        {
            "run_name": f"{operation}/{name}/{workload}/items:{items}{axes_suffix}",
            "operation": operation,
            "variant": name,
            "role": "floor" if name == "floor" else "peer" if name.startswith("cub") else "variant",
            "workload": workload,
            "items": items,
            "bytes": BYTES,
            "segments": len(lengths),
            "max_length": max(lengths),
            "mean_length": statistics.fmean(lengths),
            "length_deviation": statistics.pstdev(lengths),
            "status": "ok",
            "time_unit": "us",
            "samples": 100,
            "spread": 0.001,
            **(time if isinstance(time, dict) else {"real_time": time}),
        }
        for name, time in times.items()
    ]


def make_constant_case(length, **options):
    return make_case(f"const{length}", [length] * (64 // length), **options)


def save_results(path, *cases, **context):
    context = {"format_version": 1, "gpu": "Synthetic GPU", **context}
    path.write_text(json.dumps({"context": context, "benchmarks": [row for rows in cases for row in rows]}))
    return path


def load_cases(directory, *cases):
    return program.load_report([save_results(directory / "results.json", *cases)]).cases
