"""The README's table and plot: `auto` at the largest size of each operation's standard sweep."""

from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from . import program
from .canvas import add_heading, add_legend, create_figure, render_figure
from .formatting import EFFICIENCY_LABEL, format_item_range, format_percent
from .generated_sections import format_markdown_table, replace_generated_sections
from .results import AUTO, VARIANT_ROLE, Case, Implementation, InputError, group_by, select_largest_cases
from .styles import AUTO_STYLE, BASELINE_COLOR, FLOOR_STYLE, Style

RESULTS_DIRECTORY = Path("results/h100")
PLOT_PATH = RESULTS_DIRECTORY / "headline.svg"
COMMAND = "scripts/plot --readme"


class Score(NamedTuple):
    """The performance of `auto` on one workload."""

    efficiency: float
    speedup_over_baseline: float | None


def update_readme(root: Path) -> None:
    cases = _load_standard_cases(root)
    (root / "README.md").write_text(_generate_readme(root, cases), encoding="utf-8")
    (root / PLOT_PATH).write_bytes(render_figure(_plot_summary(cases), "svg"))


def is_readme_up_to_date(root: Path) -> bool:
    expected = _generate_readme(root, _load_standard_cases(root))
    return (root / "README.md").read_text(encoding="utf-8") == expected


def _load_standard_cases(root: Path) -> list[Case]:
    paths = [root / RESULTS_DIRECTORY / f"{operation}.json" for operation in program.load_registry()]
    cases = program.load_report([path for path in paths if path.exists()]).cases
    return [
        case
        for sweep in group_by(cases, lambda case: case.operation).values()
        for case in select_largest_cases(sweep)
    ]


def _generate_readme(root: Path, cases: Sequence[Case]) -> str:
    alt_text = "Efficiency of auto and of the best baseline on each workload, in % of the floor"
    section = f"![{alt_text}]({PLOT_PATH})\n\n{_format_table(cases)}"
    return replace_generated_sections(root / "README.md", COMMAND, [section])


def _collect_scores(cases: Sequence[Case]) -> dict[str, list[Score]]:
    """Returns the scores of each operation, in descending order of mean efficiency.

    Raises `InputError` if `auto` has no time for a case, because omitting the case would bias the mean.
    """
    scores: dict[str, list[Score]] = {}
    for case in cases:
        result = case.results.get(Implementation(AUTO, VARIANT_ROLE))
        if result is None or result.efficiency is None:
            raise InputError(f"auto of {case.operation} has no time on workload {case.workload}")
        scores.setdefault(case.operation, []).append(Score(result.efficiency, result.speedup_over_baseline))
    return dict(
        sorted(scores.items(), key=lambda pair: -geometric_mean(score.efficiency for score in pair[1]))
    )


def _format_baseline_label(cases: Sequence[Case]) -> str:
    versions = sorted({case.cub_version for case in cases} - {""})
    return f"best baseline (CUB {', '.join(versions)})" if versions else "best baseline"


def _format_table(cases: Sequence[Case]) -> str:
    rows = []
    for operation, scores in _collect_scores(cases).items():
        efficiencies = [score.efficiency for score in scores]
        speedups = [score.speedup_over_baseline for score in scores if score.speedup_over_baseline]
        mean_speedup = f"{geometric_mean(speedups):.2f}" if len(speedups) == len(scores) else ""
        mean, worst = format_percent(geometric_mean(efficiencies)), format_percent(min(efficiencies))
        rows.append([f"`{operation}`", str(len(scores)), mean, worst, mean_speedup])
    speedup_heading = f"Speedup over the {_format_baseline_label(cases)}"
    value_headings = ["Workloads", "% of the floor, mean", "Worst", speedup_heading]
    return format_markdown_table(["Operation"], value_headings, rows)


def _plot_summary(cases: Sequence[Case]) -> Figure:
    scores_by_operation = _collect_scores(cases)
    row_count = len(scores_by_operation)
    auto_marker = Style(AUTO_STYLE.color, "o").get_marker_properties(
        6.5, alpha=0.6, markeredgewidth=0, clip_on=False
    )
    baseline_marker = Style(BASELINE_COLOR, "D", fill="none").get_marker_properties(4.5, clip_on=False)

    figure = create_figure(6.2, 0.46 * row_count)
    axes = figure.add_subplot(xlabel=EFFICIENCY_LABEL, ylim=(row_count - 0.5, -0.5))
    for row, scores in enumerate(scores_by_operation.values()):
        baseline_efficiencies = [efficiency / speedup for efficiency, speedup in scores if speedup]
        axes.axhspan(row - 0.42, row + 0.42, color="#f3f3f3", linewidth=0, zorder=0)
        axes.plot([score.efficiency for score in scores], [row - 0.17] * len(scores), **auto_marker)
        axes.plot(baseline_efficiencies, [row + 0.17] * len(baseline_efficiencies), **baseline_marker)
    axes.axvline(1, **FLOOR_STYLE.get_line_properties())
    axes.set_xlim(left=0)
    axes.set_yticks(range(row_count), list(scores_by_operation))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x", color="#dddddd")
    legend_lines = [
        Line2D([], [], label=AUTO, **auto_marker),
        Line2D([], [], label=_format_baseline_label(cases), **baseline_marker),
    ]
    add_legend(figure, legend_lines)
    item_range = format_item_range(case.items for case in cases)
    subtitle = f"{cases[0].gpu} · {item_range} · one marker per standard workload"
    add_heading(figure, "Efficiency of each operation relative to the memory floor", subtitle)
    return figure
