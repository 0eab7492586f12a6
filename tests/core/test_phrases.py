import pytest

from sdgrank.core.phrases import figure


@pytest.mark.parametrize(("value", "digits", "text"), [(99.6, 2, "100"), (999.7, 3, "1000")])
def test_a_figure_that_rounds_up_to_more_digits_keeps_them(value, digits, text):
    assert figure(value, digits) == text
