import pytest

from plotting import program
from plotting.__main__ import main
from plotting.generated_sections import END_MARKER, format_begin_marker
from plotting.readme_summary import COMMAND, PLOT_PATH, RESULTS_DIRECTORY
from synthetic_results import DEFAULT_TIMES, WRONG, make_case, make_constant_case, save_results

BEGIN_MARKER = format_begin_marker(COMMAND)


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr(program, "ROOT", tmp_path)
    (tmp_path / RESULTS_DIRECTORY).mkdir(parents=True)
    (tmp_path / "README.md").write_text(f"Before\n{BEGIN_MARKER}\nOld\n{END_MARKER}\nAfter\n")
    small_case = make_case("const1", [1], DEFAULT_TIMES | {"auto": 1000})
    save_results(
        tmp_path / RESULTS_DIRECTORY / "reduce.json",
        small_case,
        make_constant_case(1),
        make_constant_case(4, times=DEFAULT_TIMES | {"auto": 50}),
    )
    return tmp_path


def test_table_has_geometric_means_at_the_largest_size_of_the_standard_sweep(root):
    save_results(root / RESULTS_DIRECTORY / "reduce_types.json", make_constant_case(16))
    assert main(["--readme"]) == 0
    readme = (root / "README.md").read_text()
    assert readme.startswith(f"Before\n{BEGIN_MARKER}")
    assert readme.endswith(f"| `reduce` | 2 | 40% | 20% | 1.00 |\n\n{END_MARKER}\nAfter\n")
    assert "reduce" in (root / PLOT_PATH).read_text(encoding="utf-8")


def test_results_of_a_new_operation_make_the_table_stale(root):
    main(["--readme"])
    assert main(["--check-readme"]) == 0
    save_results(root / RESULTS_DIRECTORY / "scan.json", make_constant_case(1, operation="scan"))
    assert main(["--check-readme"]) == 1
    main(["--readme"])
    assert "| `scan` | 1 | 80% | 80% | 2.00 |\n| `reduce` |" in (root / "README.md").read_text()


def test_speedup_heading_includes_the_cub_version(root):
    save_results(root / RESULTS_DIRECTORY / "reduce.json", make_constant_case(1), cub_version="3.5.0")
    assert main(["--readme"]) == 0
    assert "the best baseline (CUB 3.5.0) |" in (root / "README.md").read_text()


def test_wrong_result_of_auto_is_an_error(root, capsys):
    save_results(
        root / RESULTS_DIRECTORY / "reduce.json",
        make_constant_case(1),
        make_constant_case(4, times=DEFAULT_TIMES | {"auto": WRONG}),
    )
    assert main(["--readme"]) == 2
    assert "const4" in capsys.readouterr().err


def test_readme_without_marker_comments_is_not_modified(root):
    (root / "README.md").write_text("No markers")
    assert main(["--readme"]) == 2
    assert (root / "README.md").read_text() == "No markers"
