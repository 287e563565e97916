import csv
import io

from playpulse.tabular import csv_text, table_lines


def test_no_name_starts_a_row_or_a_formula_in_csv():
    text = csv_text(["name"], [["x\r=1"], ["y\n@2"], ["+3*4"], ["-5"]])
    rows = list(csv.reader(io.StringIO(text, newline="")))
    assert rows == [["name"], ["x\r=1"], ["y\n@2"], ["'+3*4"], ["-5"]]


def test_a_name_cannot_drive_the_terminal():
    assert list(table_lines(["name"], [["\x1b[2J"]]))[-1] == r"\x1b[2J"
