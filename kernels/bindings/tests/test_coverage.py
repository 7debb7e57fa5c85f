"""Offsets must run from 0 to the item count, unless the call has `partial=True`."""

import pytest

import segkit

VALUES = [4, 9, 2, 7, 1]


@pytest.mark.parametrize("operation", [segkit.reduce, segkit.scan, segkit.segmented_sort])
@pytest.mark.parametrize("offsets", [[0, 3], [2, 3], [3, 2], [1, 5], [0]])
def test_offsets_that_do_not_cover_the_items_are_rejected(backend, operation, offsets):
    cause = f"from {offsets[0]} to {offsets[-1]}, not from 0 to the item count 5"
    with pytest.raises(ValueError, match=f"offsets: .*{cause}.*starts=.*lengths=.*partial=True"):
        operation(backend.from_numpy(VALUES), backend.from_numpy(offsets))


@pytest.mark.parametrize(
    ("operation", "expected"),
    [(segkit.reduce, [18]), (segkit.scan, [4, 9, 11, 18, 1]), (segkit.segmented_sort, [4, 2, 7, 9, 1])],
)
@pytest.mark.parametrize("options", [{"partial": True}, {"check": False}])
def test_partial_and_unchecked_calls_accept_uncovered_items(backend, operation, expected, options):
    assert (
        backend.to_numpy(
            operation(backend.from_numpy(VALUES), backend.from_numpy([1, 4]), **options)
        ).tolist()
        == expected
    )


def test_the_first_start_may_be_above_zero():
    assert segkit.reduce(VALUES, starts=[1, 3]).tolist() == [11, 8]


def test_partial_keeps_the_other_checks():
    with pytest.raises(ValueError, match="lengths: the sum is 3, expected items = 5"):
        segkit.reduce(VALUES, lengths=[1, 2], partial=True)
    with pytest.raises(ValueError, match=r"index 1 is less than the previous offset$"):
        segkit.reduce(VALUES, [3, 2], partial=True)
