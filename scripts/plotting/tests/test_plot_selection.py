"""Tests which plots are selected, and the data in each."""

import math
from itertools import pairwise

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.path import Path

from plotting.curves import separate_labels
from plotting.plot_selection import MAX_PANELS, generate_plots
from plotting.results import Implementation
from plotting.styles import Styles
from plotting.winner_map import compute_voronoi_cell
from synthetic_results import DEFAULT_TIMES, SKIPPED, WRONG, load_cases, make_case, make_constant_case

STYLES = Styles({"reduce": ["equal_tiles", "merge_path", "auto"]})


@pytest.fixture
def make_plots(tmp_path):
    return lambda *cases: list(generate_plots(load_cases(tmp_path, *cases), STYLES))


def get_single_figure(name_prefix, plots):
    (plot,) = (plot for plot in plots if plot.name.startswith(name_prefix))
    return plot.figure


def get_data_lines(axes):
    return {line.get_label(): line for line in axes.lines if line.get_transform() == axes.transData}


def get_texts(axes):
    return [text.get_text() for text in axes.texts]


def test_length_curves_connect_constant_lengths_and_have_a_gap_at_a_wrong_result(make_plots):
    plots = make_plots(
        make_constant_case(16),
        make_constant_case(1),
        make_constant_case(4, times=DEFAULT_TIMES | {"equal_tiles": WRONG}),
        make_case("last_is_truncated", [30, 30, 4]),
        make_case("skewed", [1, 1, 2, 60]),
    )
    axes = get_single_figure("length", plots).axes[0]
    lines = get_data_lines(axes)
    assert lines["floor"].get_xdata() == pytest.approx([0, 2, 4, math.log2(30)])
    assert list(lines["floor"].get_ydata()) == [100] * 4
    assert lines["equal_tiles"].get_ydata() == pytest.approx([50, math.nan, 50, 50], nan_ok=True)
    assert set(get_texts(axes)) == set(DEFAULT_TIMES)


def test_each_key_distribution_is_plotted_against_the_key_count(make_plots):
    def make_keyed_case(distribution, key_count):
        return make_case(
            f"{distribution}_{key_count}",
            [65 - key_count] + [1] * (key_count - 1),
            operation="scatter_reduce",
        )

    plots = make_plots(
        *(
            make_keyed_case(distribution, key_count)
            for distribution in ("uniform", "zipf")
            for key_count in (2, 8, 32)
        )
    )
    axes = get_single_figure("keys zipf", plots).axes[0]
    assert axes.get_xlabel() == "Keys of zipf_*"
    assert list(get_data_lines(axes)["auto"].get_xdata()) == [1, 3, 5]
    assert get_single_figure("keys uniform", plots)


def test_heat_map_shows_the_largest_size_and_the_status_of_untimed_results(make_plots):
    times = {
        "floor": 10,
        "merge_path": 12.5,
        "equal_tiles": WRONG,
        "auto": SKIPPED,
        "cub_segmented": WRONG | {"real_time": 40},
    }
    plots = make_plots(
        make_case("a", [4], DEFAULT_TIMES | {"small_only": 50}),
        make_case("a", [64], times),
        make_case("b", [64], {"auto": 1}),
    )
    cells = [
        text.get_text()
        for text in get_single_figure("heat_map", plots).axes[0].texts
        if text.get_position()[1] == 0
    ]
    assert cells == ["80%", "wrong", "skipped", "!25%"]


def test_voronoi_cell_has_the_color_of_the_winner_and_a_marker_per_tie(make_plots):
    plots = make_plots(
        make_constant_case(1),
        make_constant_case(16, times=DEFAULT_TIMES | {"equal_tiles": 11}),
        make_case("skewed", [1, 1, 2, 60], DEFAULT_TIMES | {"equal_tiles": 12.501}),
    )
    overlay = get_single_figure("winners", plots).axes[1]
    merge_path_color, equal_tiles_color = (
        STYLES.get_style(Implementation(name, "variant")).color for name in ("merge_path", "equal_tiles")
    )
    assert [to_hex(cell.get_facecolor()) for cell in overlay.patches] == [
        merge_path_color,
        equal_tiles_color,
        merge_path_color,
    ]
    assert [marker.get_color() for marker in overlay.lines] == [
        merge_path_color,
        equal_tiles_color,
        merge_path_color,
        equal_tiles_color,
    ]


def test_case_with_one_variant_has_no_voronoi_cell(make_plots):
    single_variant_case = make_constant_case(4, times={"floor": 10, "auto": 12, "cub_segmented": 25})
    plots = make_plots(
        make_constant_case(1), make_constant_case(16), make_case("skewed", [1, 1, 2, 60]), single_variant_case
    )
    assert len(get_single_figure("winners", plots).axes[1].patches) == 3


def test_size_plot_is_split_above_max_panels(make_plots):
    times = {"floor": 10, "auto": 20}
    plots = make_plots(
        *(
            make_case("w" * name_length, [size], times)
            for name_length in range(1, MAX_PANELS + 2)
            for size in (8, 64)
        )
    )
    size_figures = [plot.figure for plot in plots if plot.name == "size"]
    assert [sum(axes.get_visible() for axes in figure.axes) for figure in size_figures] == [6, 7]


def test_settings_with_one_implementation_are_rows_of_one_heat_map(make_plots):
    plots = make_plots(
        *(make_constant_case(4, times={"floor": 10, "auto": 20}, dtype=dtype) for dtype in ("f16", "f64"))
    )
    (plot,) = plots
    assert [row.get_text() for row in plot.figure.axes[0].get_yticklabels()] == ["dtype f16", "dtype f64"]


def test_line_labels_keep_min_spacing_and_stay_in_range():
    label_ys = separate_labels([0, 0.01, 0.5, 0.98, 0.99, 1], min_spacing=0.1)
    assert label_ys == pytest.approx([0, 0.1, 0.5, 0.8, 0.9, 1])
    assert all(
        upper - lower > 0.099 for lower, upper in pairwise(separate_labels([0.5] * 11, min_spacing=0.1))
    )


def test_voronoi_cell_ends_at_the_bisector_and_ignores_a_duplicate_site():
    sites = np.array([[0, 0], [0, 0], [0.4, 0]])
    vertices = compute_voronoi_cell(sites[0], sites)
    assert vertices[:, 0].max() == pytest.approx(0.2)
    assert Path(vertices).contains_point((-0.3, 0.3))
