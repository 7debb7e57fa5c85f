"""End-to-end tests of `scripts/plot`, from results files to the output directory."""

import html
import json
import os
import re
import subprocess
from xml.etree import ElementTree

import pytest

from plotting.__main__ import main
from plotting.page import label_histogram_bins
from plotting.program import ROOT
from synthetic_results import DEFAULT_TIMES, SKIPPED, WRONG, make_case, make_constant_case, save_results


@pytest.fixture
def output_directory(tmp_path):
    return tmp_path / "parent" / "out"


@pytest.fixture
def run_plot(output_directory):
    """A function that runs `main` with the given arguments and returns the text of `index.html`."""

    def run_main(*arguments):
        assert main([*map(str, arguments), "--out", str(output_directory)]) == 0
        return (output_directory / "index.html").read_text(encoding="utf-8")

    return run_main


def list_file_names(directory):
    return {path.name for path in directory.iterdir()}


def test_measured_results_produce_each_plot_and_a_self_contained_page(run_plot, output_directory):
    page = run_plot(ROOT / "results/h100/scan.json", "--format", "svg")
    plot_names = ("length", "heat_map", "winners", "size")
    assert list_file_names(output_directory) == {"index.html", *(f"scan-{name}.svg" for name in plot_names)}
    assert page.count('src="data:image/svg+xml') == len(plot_names)
    assert not re.search(r'(src|href)="(?!data:|#)|url\(|<script', page)


@pytest.mark.parametrize(("file_format", "signature"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_format_option_selects_the_file_format(run_plot, output_directory, tmp_path, file_format, signature):
    run_plot(save_results(tmp_path / "a.json", make_constant_case(4)), "--format", file_format)
    assert (output_directory / f"reduce-heat_map.{file_format}").read_bytes().startswith(signature)


@pytest.mark.filterwarnings("ignore:Glyph")
def test_names_are_escaped_and_files_stay_in_the_output_directory(run_plot, output_directory, tmp_path):
    names = ["<b>x<b>", r"$\frac{$", "=a&\"b'", "数据", "..", "_x"]
    cases = [make_case(name, operation="../../up", **{"<i>": "$x$"}) for name in [*names, "bell\a"]]
    page = run_plot(save_results(tmp_path / "a.json", *cases, gpu="<u>GPU"), "--format", "svg")

    assert list_file_names(tmp_path) == {"a.json", "parent"}
    assert list_file_names(output_directory.parent) == {"out"}
    assert set(names) <= set(ElementTree.parse(output_directory / "up-heat_map.svg").getroot().itertext())
    assert set(names) <= {html.unescape(cell) for cell in re.findall(r"<th>([^<]*)</th>", page)}
    assert not re.search("<b>x|<i>|<u>", page)


def test_each_gpu_and_setting_has_a_distinct_file_name(run_plot, output_directory, tmp_path):
    first = save_results(
        tmp_path / "a.json", make_constant_case(4, fill=1), make_constant_case(4, fill=-1), gpu="A"
    )
    run_plot(first, save_results(tmp_path / "b.json", make_constant_case(4), gpu="B"), "--format", "svg")
    heat_maps = {"a-reduce-heat_map-fill-1.svg", "a-reduce-heat_map-fill-1.2.svg", "b-reduce-heat_map.svg"}
    assert list_file_names(output_directory) == {"index.html", *heat_maps}


def test_page_reports_missing_shards_and_failure_reasons(run_plot, tmp_path):
    first = save_results(
        tmp_path / "1.json", make_constant_case(1, times=DEFAULT_TIMES | {"auto": WRONG}), shard=[1, 3]
    )
    second = save_results(tmp_path / "2.json", make_constant_case(4, times={"auto": SKIPPED}), shard=[2, 3])
    page = run_plot(first, second, "--format", "svg")
    assert "Missing from the 3 shards" in page
    assert f"auto on const1, 64 items: wrong, {WRONG['status']}" in page
    assert f"auto on const4, 64 items: skipped, {SKIPPED['status']}" in page
    assert "no histograms" in page


def test_items_option_filters_by_item_count(run_plot, tmp_path):
    results = save_results(tmp_path / "a.json", make_case("small", [8]), make_case("large", [64]))
    page = run_plot(results, "--items", "2^3", "--format", "svg")
    assert "<th>small</th>" in page
    assert "<th>large</th>" not in page
    assert main([str(results), "--items", "9"]) == 2


@pytest.mark.parametrize("value", ["many", "2^-1"])
def test_invalid_items_option_is_reported_with_its_value(capsys, value):
    with pytest.raises(SystemExit, match="2"):
        main(["a.json", "--items", value])
    assert f"--items: got '{value}', expected an integer" in capsys.readouterr().err


def test_emulator_results_produce_counters_and_histograms_but_no_plots(
    run_plot, output_directory, tmp_path, capsys
):
    workload = {"name": "mine", "kind": "list", "lengths": [0, 1, 5, 6]}
    config = tmp_path / "config.json"
    config.write_text(
        json.dumps({"sweeps": [{"operation": "reduce", "variants": "auto", "workloads": [workload]}]})
    )
    subprocess.run([os.environ["SEGKIT_PROGRAM"], "run", config, "--out", tmp_path / "a.json"], check=True)

    page = run_plot(tmp_path / "a.json")
    assert list_file_names(output_directory) == {"index.html"}
    assert "have no timings" in capsys.readouterr().err
    assert "timing requires a GPU" in page
    assert "launches" in page
    assert re.findall("<title>Length (.*)</title>", page) == ["0: 1", "1: 1", "4 to 7: 2"]


def test_every_histogram_bin_has_a_label():
    assert label_histogram_bins([5]) == [("0", 5)]
    assert label_histogram_bins([0, 1, 2]) == [("0", 0), ("1", 1), ("2 to 3", 2)]


@pytest.mark.parametrize("content", [None, "", '{"context": {"format_version": 1', '{"sweeps": []}'])
def test_invalid_results_file_is_reported_and_nothing_is_written(output_directory, tmp_path, capsys, content):
    if content is not None:
        (tmp_path / "bad.json").write_text(content)
    assert main([str(tmp_path / "bad.json"), "--out", str(output_directory)]) == 2
    assert "bad.json" in capsys.readouterr().err
    assert not output_directory.exists()


def test_output_path_that_is_a_regular_file_is_an_error(tmp_path, capsys):
    results = str(save_results(tmp_path / "a.json", make_constant_case(4)))
    assert main([results, "--out", results]) == 2
    assert "a.json" in capsys.readouterr().err
