from plotting import program
from plotting.results import Implementation
from plotting.styles import COLORS, Styles


def get_variant_style(styles, name):
    return styles.get_style(Implementation(name, "variant"))


def test_variants_of_each_operation_have_distinct_styles():
    registry = program.load_registry()
    styles = Styles(registry)
    for names in registry.values():
        assert len({get_variant_style(styles, name) for name in names}) == len(names)


def test_colors_repeat_with_different_markers_only_after_the_palette_is_exhausted():
    names = [f"variant_{index}" for index in range(2 * len(COLORS))]
    styles = Styles({"reduce": names})
    assert {get_variant_style(styles, name).color for name in names[: len(COLORS)]} == set(COLORS)
    assert len({get_variant_style(styles, name) for name in names}) == len(names)


def test_color_is_a_deterministic_function_of_the_name():
    assert get_variant_style(Styles({}), "merge_path").color == "#882255"


def test_tuning_has_the_color_of_its_variant_and_a_distinct_style():
    styles = Styles(program.load_registry())
    tuning_styles = [
        get_variant_style(styles, name) for name in ("merge_path", "merge_path@256x28", "merge_path@128x20")
    ]
    assert len({style.color for style in tuning_styles}) == 1
    assert len(set(tuning_styles)) == 3
