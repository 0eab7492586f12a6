import pytest

from sdgrank.study.execution.logs import MOST_LINES, masked_end, tokens

PRIVATE = tokens("Müller\n7.25\n22\nsmoker\n1990-01-31")


@pytest.mark.parametrize(
    ("log", "shown"),
    [
        ("ValueError: no float in 'MÜLLER'", "ValueError: no float in '***'"),
        ("fare 7.2500 at age 22.0", "fare *** at age ***"),
        ("0  21.9  7.3  smoker", "***  ***  ***  ***"),
        ("born 1990-01-31", "born ***-***-***"),
        ("expected 12 fields", "expected 12 fields"),
        ('  File "/env/a.py", line 22, in fit', '  File "/env/a.py", line 22, in fit'),
        ("10%\r\x1b[31mhalfway\x1b[0m\r\nbell\a", "halfway\nbell\ufffd"),
    ],
)
def test_values_of_the_data_are_masked(log, shown):
    assert masked_end(log, PRIVATE) == shown


def test_only_the_end_is_kept():
    lines = masked_end("start\n" * 500 + "end" * 500, PRIVATE).splitlines()
    assert len(lines) == MOST_LINES
    assert lines[-1] == "end" * 80
