"""CSV as spreadsheets and libraries save it. Each accepted file holds (1.5, -2) and (3, 4)."""

import re
import subprocess

import numpy as np
import pytest
from command_line import PROGRAM, environment, gridlens

ACCEPTED = {
    "plain": "1.5,-2\n3,4",
    "excel": "\ufeffx,y\r\n1.5,-2\r\n3,4\r\n",
    "old mac": "x,y\r1.5,-2\r3,4\r",
    "german": "x;y\n1,5;-2\n3;4\n",
    "german with three places": "1,500;-2,000\n3,000;4,000\n",
    "declared": "sep=;\nx;y\n1,5;-2\n3;4\n",
    "tabs": "x\ty\n1,5\t-2\n3\t4\n",
    "quoted": '"x","y"\n"1,5","-2"\n"3","4"\n',
    "title and empty rows": "Survey 2024,,\n,,\n\nx (m),y (m),\n1.5,-2,\n,,\n3,4,\n",
    "title alone": "Points\n1.5,-2\n3,4\n",
    "empty first column": ",x,y\n,1.5,-2\n,3,4\n",
    "header of two lines": '"x\nin m","y\nin m"\n1.5,-2\n3,4\n',
    "padded": " 1.5 ,\u00a0\u22122\u00a0\n+3, 4.0E+00\n",
    "savetxt": "# x y\n1.500e+00 -2.000e+00\n  3.0   4.0\n",
    "savetxt with a remark": '# say "a", b or c\n1.5,-2\n# more\n3,4\n',
    "hash before the header": "#x,y\n1.5,-2\n3,4\n",
    "units": "x,y\nm,m\n1.5,-2\n3,4\n",
    "markdown": "```csv\nx,y\n1.5,-2\n3,4\n```\n",
    "not as in json": "01.5,-2.\n.3e1,4e000\n",
    "some lines quoted": '"1.5",-2\r\n3,4\r\n',
}
REFUSED = {
    "1,2\n3,oops\n": ':2: "oops" in column 2 is not a number',
    "1,oops\n3,4\n": ':1: "oops" in column 2',
    "1 m,2 m\n3,4\n": ':1: "1 m" in column 1',
    "x,y\n#N/A,1\n": '"#N/A"',
    "x,y\n#DIV/0!,#DIV/0!\n3,4\n": ':2: "#DIV/0!"',
    "x,y\nNA,NA\n3,4\n": ':2: "NA"',
    "NA 1\n3 4\n": ':1: "NA"',
    "1 2\n3\t4\n": ':1: "1 2"',
    "3,4\n###,4\n": ':2: "###"',
    "x;y\n\u20ac3;\u20ac4\n3;4\n": ':2: "\u20ac3"',
    "x\n1,5\n2,5\n": "its commas may be decimal marks",
    "Nr;a;b\n1;3;4\n": 'Column 1, "Nr"',
    "point_id,a,b\n1,3,4\n": 'Column 1, "point_id"',
    "1'23;4\n": "is not a number",
    "1,2\n3\n": ":2: Column 2 is empty",
    "1,2\n3,4,5\n": ":2: This row has more values",
    "id,x,y\n1,3,4\n": 'Column 1, "id", may not be a coordinate',
    "x,y,mass\n1,3,4\n": 'Column 3, "mass"',
    ",0,1\n0,3,4\n": 'Column 1, ""',
    '"1,234",2\n': "1,234 may have a decimal mark or a separator",
    "1.234;2\n": "1.234 may have",
    "1,5;2.5\n": "has both 2.5 (line 1) and 1,5 (line 1)",
    "0,1\n1.5,2\n": "--header yes or --header no",
    "0,1.5,2\n1,3,4\n2,5,6\n": "The first column counts the rows",
    '"a" "b"\n"1" 1.5 2\n"2" 3 4\n"3" 5 6\n': "The first column counts the rows",
    "# id x y\n7 3 4\n": ':1: Column 1, "id"',
    "x,y,mass\nm,m,kg\n1,3,4\n": 'Column 3, "mass"',
    "x,y\nn/a,n/a\n3,4\n": ':2: "n/a"',
    '// points\n{"vectors": [3, 4]}': "JSON has no comments",
    "```json\n[3, 4]\n```": "Markdown fence",
    "1,+-2\n": "not a number",
    "1,2e\n": "not a number",
    "1e999,1\n": "too large",
    '1,"2\n': "quotation mark",
    "x,y\n": "no rows of numbers",
    "": "no rows of numbers",
    "PK\x03\x04\x00": "Save a workbook as CSV",
}


@pytest.mark.parametrize("name", ACCEPTED)
def test_a_form_gives_the_clean_result(server, name):
    assert gridlens(server, "norm", stdin=ACCEPTED[name].encode()) == "norm\n2.5\n5\n"


@pytest.mark.parametrize("text", REFUSED)
def test_a_doubt_is_named(server, text):
    assert REFUSED[text] in gridlens(server, "norm", 2, text.encode())


def test_utf16_is_named(server):
    assert "UTF-16" in gridlens(server, "norm", 2, "3,4".encode("utf-16"))


@pytest.mark.parametrize(
    ("options", "text", "norm"),
    [
        ("--columns X,y", "name,x,y,mass\nA,3,4,9\n", "5"),
        ("--columns x,y", "# id x y\n7 3 4\n", "5"),
        ("--columns 0,1", ",0,1\n7,3,4\n", "5"),
        ("--columns +1,2", ",0,1,2\n3,4,9,9\n", "5"),
        ("--header yes", "0,1\n1.5,2.0\n", "2.5"),
        ("--header no", "0,1\n1.5,2.0\n", "1\n2.5"),
        ("", "x,y\n0,0.5\n1,0\n2,1.5\n", "0.5\n1\n2.5"),
        ("", "nan,1\n-inf,1\n", "NaN\nInfinity"),
        ("--dtype float32", "1.00000005960464477539062500001\n", "1.0000001"),
        ("--columns 2,3", "A,3,4\n", "5"),
        ("", '"3,000.0",4000\n', "5000"),
        ("", "3.000,0;4000\n", "5000"),
        ("", "3\u202f000,0;4\u00a0000\n", "5000"),
        ("", "3'000.0;4\u2019000\n", "5000"),
        ("--decimal comma", "x\n-1,5\n", "1.5"),
        ("--decimal comma", "x,y\n3,4\n", "5"),
        ("--decimal comma", "1,5 2,0\n", "2.5"),
        ("--decimal point", "Points\n3,4\n", "5"),
        ("--decimal point", '"3,000","4,000.0"\n', "5000"),
        ("--decimal comma", "3.000;4.000,0\n", "5000"),
        ("--decimal comma", '"3,000","4,000"\n', "5"),
    ],
)
def test_an_option_settles_a_doubt(server, options, text, norm):
    assert gridlens(server, f"norm {options}", stdin=text.encode()) == f"norm\n{norm}\n"


@pytest.mark.parametrize(("text", "cure"), [("0,1\n3,4\n", "--header"), ("1,0\n2,0\n3,4\n", "--columns")])
def test_counting_among_whole_numbers_is_read_and_pointed_out(server, text, cure):
    env = environment(server.url)
    done = subprocess.run([PROGRAM, "norm"], input=text, env=env, capture_output=True, text=True, check=True)
    assert re.fullmatch(r"norm\n1\n(2\n)?5\n", done.stdout)
    assert cure in done.stderr


@pytest.mark.parametrize("form", ["%r", "%.18e", "%+.3f", "%.2E", '"%r"', "%024.4f"])
@pytest.mark.parametrize(("delimiter", "mark", "end"), [(",", ".", "\n"), (";", ",", "\r\n"), ("\t", ".", "\r")])
def test_each_cell_is_read_as_python_reads_it(server, form, delimiter, mark, end):
    random = np.random.default_rng(3)
    values = random.normal(size=(3000, 2)) * 10.0 ** random.integers(-150, 150, (3000, 2))
    cells = [[form % value for value in row] for row in values.tolist()]
    text = end.join(delimiter.join(row).replace(".", mark) for row in cells)
    norms = gridlens(server, "norm --ord inf", stdin=text.encode()).split()[1:]
    assert list(map(float, norms)) == [max(abs(float(cell.strip('"'))) for cell in row) for row in cells]
