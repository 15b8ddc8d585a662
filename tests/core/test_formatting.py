"""Numbers as a reader sees them."""

import pytest

from bvdesk.core.formatting import (
    format_measurement,
    format_readable,
    format_setting,
    format_share,
    format_value,
    join_words,
)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (0.042, "0.0420"),
        (-3.14159, "−3.14"),
        (99.96, "100"),
        (12345.6, "12,300"),
        (999_700, "1.00 million"),
        (1.234e10, "12.3 billion"),
        (1.234e-6, "0.00000123"),
        (4e-9, "4.00 × 10⁻⁹"),
        (2.5e18, "2.50 × 10¹⁸"),
        (float("nan"), "unknown"),
    ],
)
def test_a_readable_number_has_three_digits_and_no_e(value, text):
    assert format_readable(value) == text


def test_a_large_measurement_is_readable_too():
    assert list(map(format_measurement, (999.7, -12345.6, 1.221e10))) == ["1,000", "−12,300", "12.2 billion"]


def test_a_tiny_measurement_has_no_e():
    assert list(map(format_measurement, (0, 7e-4, -7e-6, 7e-9))) == ["0", "0.0007", "−0.0000070", "7.0 × 10⁻⁹"]


def test_a_share_is_all_or_none_only_if_it_is():
    shares = (0, 0.00042, 0.061, 0.374, 0.9999, 1, -12.5)
    assert list(map(format_share, shares)) == ["0%", "0.042%", "6.1%", "37%", "99.9%", "100%", "−1,250%"]


def test_words_are_joined_as_in_a_sentence():
    assert [join_words("abc"[:count]) for count in range(4)] == ["", "a", "a and b", "a, b and c"]


def test_a_setting_is_written_as_an_axis_would_write_it():
    values = (0.1 + 0.2, 1000, 10_000, 12345.678, 1e-5, -3e-5, 1e20, float("inf"))
    texts = ["0.3", "1000", "10,000", "12,345.7", "10⁻⁵", "−3 × 10⁻⁵", "10²⁰", "Infinity"]
    assert [format_setting(value) for value in values] == texts


def test_a_text_that_is_cut_short_keeps_both_quotation_marks():
    cut = format_value("a" * 500)
    assert cut.startswith('"a') and cut.endswith('a..."') and len(cut) < 200
