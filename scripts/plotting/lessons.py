"""Generates the charts and tables of the lessons from the committed results."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean, geometric_mean

from . import counters, program
from .canvas import add_heading, render_figure
from .curves import plot_curves
from .formatting import format_number, format_percent
from .generated_sections import format_markdown_table, replace_generated_sections
from .plot_selection import Plot
from .results import (
    AUTO,
    FLOOR_ROLE,
    VARIANT_ROLE,
    Case,
    Implementation,
    InputError,
    list_implementations,
    select_largest_cases,
)
from .styles import Styles
from .time_plot import plot_times

LESSONS_DIRECTORY = Path("docs/lessons")
CHARTS_DIRECTORY = LESSONS_DIRECTORY / "charts"
COMMAND = "scripts/plot --lessons"
GPU_DIRECTORIES = ("h100", "h200")  # Subdirectories of results/, in order of preference.
FLOOR = Implementation("floor", FLOOR_ROLE)

PER_SEGMENT_VARIANTS = ("thread_per_segment", "warp_per_segment", "block_per_segment")
SCAN_VARIANTS = ("separate_kernels", "decoupled_lookback", "deferred_lookback")


def update_lessons(root: Path) -> None:
    for page, text in _generate_pages(root).items():
        page.write_text(text, encoding="utf-8")
    (root / CHARTS_DIRECTORY).mkdir(exist_ok=True)
    for plot in _generate_plots(root, Styles(program.load_registry())):
        add_heading(plot.figure, plot.heading, plot.subtitle)
        (root / CHARTS_DIRECTORY / f"{plot.name}.svg").write_bytes(render_figure(plot.figure, "svg"))


def are_lessons_up_to_date(root: Path) -> bool:
    """Compares only the tables, because the bytes of a chart depend on the matplotlib version."""
    return all(page.read_text(encoding="utf-8") == text for page, text in _generate_pages(root).items())


def _find_results_file(root: Path, *file_names: str) -> Path:
    """Returns the first of `file_names` that exists in one of `GPU_DIRECTORIES`."""
    for file_name in file_names:
        for gpu_directory in GPU_DIRECTORIES:
            if (path := root / "results" / gpu_directory / file_name).exists():
                return path
    directories = " or ".join(f"results/{gpu_directory}" for gpu_directory in GPU_DIRECTORIES)
    raise InputError(f"the lessons need {' or '.join(file_names)} in {directories}")


def _load_cases(path: Path, *implementation_names: str) -> list[Case]:
    """Loads the cases of the first operation in `path`.

    Keeps the results of the floor and of `implementation_names`, or all results if no name is passed.
    """
    cases = program.load_report([path]).cases
    selected = [
        implementation
        for implementation in list_implementations(cases)
        if implementation.name in implementation_names or not implementation_names
    ]
    if missing_names := set(implementation_names) - {implementation.name for implementation in selected}:
        raise InputError(
            f"{path} has no results for {', '.join(sorted(missing_names))}, which a lesson needs"
        )
    return [
        replace(case, results={key: case.results[key] for key in (FLOOR, *selected) if key in case.results})
        for case in cases
        if case.operation == cases[0].operation
    ]


def _generate_plots(root: Path, styles: Styles) -> Iterator[Plot]:
    def plot_by_workload(name: str, operation: str, *implementation_names: str) -> Plot:
        path = _find_results_file(root, f"{operation}.json")
        cases = select_largest_cases(_load_cases(path, *implementation_names))
        return Plot(name, "time on each workload", cases, plot_times(cases, styles))

    def find_densest_sweep(sweep_name: str, operation: str) -> Path:
        """Falls back to the standard sweep of `operation`, which has a subset of the points."""
        return _find_results_file(root, f"pictures/{sweep_name}.json", f"{operation}.json")

    def plot_by_length(name: str, path: Path, *implementation_names: str) -> Plot:
        largest_cases = select_largest_cases(_load_cases(path, *implementation_names))
        cases = [case for case in largest_cases if case.has_equal_lengths]
        figure = plot_curves(cases, lambda case: case.lengths.maximum, "Segment length", styles)
        return Plot(name, "throughput against segment length", cases, figure)

    yield plot_by_workload("floor", "reduce", "thread_per_segment", AUTO, "cub_segmented")
    yield plot_by_length("per_segment", find_densest_sweep("lengths", "reduce"), *PER_SEGMENT_VARIANTS)
    yield plot_by_workload("atomics", "scatter_reduce", "global_atomics", "warp_aggregated", "private_tables")
    yield plot_by_workload("look_back", "scan", *SCAN_VARIANTS, "cub_by_key")
    yield plot_by_workload("merge_path", "reduce", "decoupled_lookback", "equal_tiles", "merge_path")
    yield plot_by_workload("compact", "unique_pairs", *SCAN_VARIANTS, "cub_unique")
    yield plot_by_workload("grouping", "group_by_key", "sort_then_search", "shrinking_keys", "cub_sort")
    sort_sweep = find_densest_sweep("sort_lengths", "segmented_sort")
    yield plot_by_length("sort_lengths", sort_sweep, AUTO, "cub_segmented")

    cases = _load_cases(
        find_densest_sweep("sizes", "reduce"), "block_per_segment", "merge_path", "cub_segmented"
    )
    cases = [case for case in cases if case.workload == "const4096"]
    figure = plot_curves(cases, lambda case: case.items, "Items, in segments of 4096", styles)
    yield Plot("sizes", "throughput against input size", cases, figure)


def _generate_pages(root: Path) -> dict[Path, str]:
    pages = {
        root / LESSONS_DIRECTORY / f"{name}.md": tables for name, tables in _generate_tables(root).items()
    }
    return {page: replace_generated_sections(page, COMMAND, tables) for page, tables in pages.items()}


def _generate_tables(root: Path) -> dict[str, list[str]]:
    """Returns the Markdown tables of each lesson, in page order."""
    reduce_cases = select_largest_cases(_load_cases(_find_results_file(root, "reduce.json")))
    floor_workloads = ("const1", "const4", "const256", "single")
    profile = counters.Profile(_find_results_file(root, "counters.csv"))
    traffic_metrics = (counters.TIME, counters.BYTES_READ, counters.BYTES_WRITTEN, counters.BANDWIDTH)
    read_metrics = (counters.TIME, counters.BYTES_READ, counters.BANDWIDTH, counters.SM_ACTIVE)
    return {
        "1-memory-floor": [
            _format_floor_table([case for case in reduce_cases if case.workload in floor_workloads]),
            profile.format_case_table(
                ["reduce/thread_per_segment/pareto", "reduce/merge_path/pareto"], *read_metrics
            ),
        ],
        "2-per-segment": [
            profile.format_case_table(
                [
                    "reduce/thread_per_segment/const256",
                    "reduce/warp_per_segment/const4",
                    "reduce/block_per_segment/const1M",
                ],
                counters.BANDWIDTH,
                counters.SECTORS_PER_LOAD,
                counters.INSTRUCTIONS,
                counters.SM_ACTIVE,
            )
        ],
        "3-atomics": [
            profile.format_case_table(
                [
                    "scatter_reduce/global_atomics/uniform_4",
                    "scatter_reduce/global_atomics/uniform_100000",
                    "scatter_reduce/private_tables/uniform_4",
                ],
                counters.TIME,
                counters.BANDWIDTH,
                counters.MEAN_ATOMIC_UTILIZATION,
                counters.MAX_ATOMIC_UTILIZATION,
            )
        ],
        "4-look-back": [
            profile.format_case_table(
                [f"scan/{variant}/single" for variant in SCAN_VARIANTS],
                *traffic_metrics,
                counters.BARRIER_STALLS,
            )
        ],
        "5-merge-path": [
            profile.format_kernel_table(
                ["reduce/equal_tiles/empty90", "reduce/merge_path/empty90"],
                *read_metrics,
                counters.LOAD_STALLS,
            )
        ],
        "6-compaction": [
            profile.format_kernel_table(
                ["unique_pairs/separate_kernels/const32", "unique_pairs/deferred_lookback/const32"],
                *traffic_metrics,
            )
        ],
        "7-sorting": [
            profile.format_case_table(
                ["sort_by_key/count_scan_scatter/random32", "sort_by_key/staged_scatter/random32"],
                counters.TIME,
                counters.BYTES_READ,
                counters.BYTES_WRITTEN,
                counters.SECTORS_PER_STORE,
            )
        ],
        "8-measuring": [
            profile.format_kernel_table(
                ["reduce/merge_path/pareto"], counters.TIME, counters.BANDWIDTH, counters.SM_ACTIVE
            ),
            _format_statistics_table(reduce_cases, [*PER_SEGMENT_VARIANTS, "merge_path"]),
        ],
    }


def _format_floor_table(cases: Sequence[Case]) -> str:
    rows = []
    for case in cases:
        time_us, gb_per_s = case.results[FLOOR].time_us or 0, case.results[FLOOR].gb_per_s or 0
        values = (time_us * gb_per_s / 1000, time_us, gb_per_s)
        rows.append([f"`{case.workload}`", f"{case.lengths.segment_count:,}", *map(format_number, values)])
    return format_markdown_table(
        [f"Workload, on an {cases[0].gpu}"], ["Segments", "MB to move", "Floor, µs", "GB/s"], rows
    )


def _format_statistics_table(cases: Sequence[Case], variants: Sequence[str]) -> str:
    """Summarizes the efficiency of each of `variants` over `cases` with four different statistics."""
    statistics: dict[str, Callable[[list[float]], float]] = {
        "Best": max,
        "Arithmetic mean": fmean,
        "Geometric mean": geometric_mean,
        "Worst": min,
    }
    rows = []
    for variant in variants:
        efficiencies = [case.results[Implementation(variant, VARIANT_ROLE)].efficiency or 0 for case in cases]
        rows.append(
            [f"`{variant}`", *(format_percent(statistic(efficiencies)) for statistic in statistics.values())]
        )
    return format_markdown_table([f"Variant, on an {cases[0].gpu}"], list(statistics), rows)
