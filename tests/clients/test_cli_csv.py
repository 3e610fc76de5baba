"""CSV as spreadsheets and libraries save it. Each accepted file holds (1.5, -2) and (3, 4)."""

import subprocess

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
}
REFUSED = {
    "1,2\n3,oops\n": ':2: "oops" in column 2 is not a number',
    "1,oops\n3,4\n": ':1: "oops" in column 2',
    "1 m,2 m\n3,4\n": ':1: "1 m" in column 1',
    "x,y\n#N/A,1\n": '"#N/A"',
    "x,y\n#DIV/0!,#DIV/0!\n3,4\n": ':2: "#DIV/0!"',
    "x,y\nNA,NA\n3,4\n": ':2: "NA"',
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


@pytest.mark.parametrize(("text", "is_doubted"), [("0,1\n1.5,2\n", True), ("0,1\n2,3\n", False)])
def test_what_may_be_pandas_header_is_pointed_out(server, text, is_doubted):
    env = environment(server.url)
    done = subprocess.run([PROGRAM, "norm"], input=text, env=env, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("norm\n1\n")
    assert ("header=False" in done.stderr) == is_doubted
