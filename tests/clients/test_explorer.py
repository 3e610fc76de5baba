import json
import re
import subprocess

import numpy as np
import pytest
from browser import BROWSER, DRIVER, chromium
from mock_server import COMPARISON, PROBE
from selenium.webdriver import ActionChains, Keys

pytestmark = pytest.mark.skipif(not (BROWSER and DRIVER), reason="needs chromium and chromedriver on the PATH")

COLLISION, RACE, OVERRUN = "#cc3311", "#8a2a9b", "#3d2530"


@pytest.fixture(scope="module")
def browser(cpu_server):
    with chromium(cpu_server.url) as started:
        yield started


@pytest.fixture
def page(browser):
    """A script error or a breach of the content security policy fails the test. A refused request does not."""
    yield browser
    if browser.driver.execute_script("sessionStorage.clear(); return window.isMocked"):
        browser.reload()
    assert [entry for entry in browser.driver.get_log("browser") if entry["source"] != "network"] == []


def open_mistake(page, title):
    page.open(view="gallery")
    card = page.driver.find_element("partial link text", title)
    promised = card.find_element("css selector", ".tag").text
    card.click()
    page.until(lambda: page.all(".verdict"))
    page.settle()
    return promised


def drawn(page, pane):
    """Each label of a pane's next frame, with the colour of its cell."""
    script = """const [pane, done] = arguments, pen = document.querySelector(`#${pane} canvas`).getContext("2d");
        const cells = []; let colour;
        pen.roundRect = () => (colour = pen.fillStyle);
        pen.fillText = (label) => cells.push([label, colour]);
        dispatchEvent(new Event("theme"));
        requestAnimationFrame(() => { delete pen.roundRect; delete pen.fillText; done(cells); });"""
    return page.driver.execute_async_script(script, pane)


def lit(page, colour):
    return [int(label) for label, fill in drawn(page, "data") if fill == colour]


def copied(page, button):
    page.driver.execute_script("navigator.clipboard.writeText = async (text) => (window.copied = text)")
    return page.click(button).driver.execute_script("return window.copied")


def mock_fetch(page, path, reply):
    """`reply` is JavaScript that gives a Response, or nothing to let the request through."""
    script = f"""const real = fetch; window.isMocked = true; window.fetch = async (path, options) =>
        (path.endsWith({json.dumps(path)}) && ({reply})) || real(path, options)"""
    page.driver.execute_script(script)


def test_the_launch_and_the_data_are_drawn_from_this_server_alone(page):
    page.open(grid="2", block="2x2", scheme="block_major")
    launch, data = drawn(page, "launch"), drawn(page, "data")
    assert [label for label, _ in launch] == list("01452367")
    assert [label for label, _ in data] == list("01234567")
    assert dict(launch) == dict(data)
    assert len({fill for _, fill in data[:4]}) == 1
    assert data[0][1] != data[4][1]
    fetched = page.driver.execute_script("return performance.getEntriesByType('resource').map((each) => each.name)")
    assert all(url.startswith(f"{page.url}/") for url in fetched)


def test_pointing_lights_the_other_side(page):
    page.open(grid="3", block="1x3", scheme="thread_major")
    ActionChains(page.driver, 0).move_to_element_with_offset(page.one("#launch canvas"), 56, 0).perform()
    assert page.settle().text("#pointed") == "Thread (0, 1) of block (2), warp 0, lane 1, has index 5."
    ActionChains(page.driver, 0).move_to_element(page.one("#data canvas")).click().perform()
    assert page.settle().text("#pointed") == "Index 4: thread (0, 1) of block (1)."
    assert page.one("[name=find]").get_attribute("value") == "4"


def test_the_keyboard_walks_the_picture_and_leaves_the_editor(page):
    page.open(subject="formula", formula="threadIdx.x", grid="1", block="4")
    page.one("#data canvas").send_keys(Keys.RIGHT, Keys.RIGHT, Keys.RIGHT)
    assert page.settle().text("#pointed").startswith("Index 2: thread (2)")
    page.click(".CodeMirror").driver.switch_to.active_element.send_keys(Keys.TAB)
    assert page.driver.switch_to.active_element.get_attribute("name") == "params"


def test_finding_an_index_goes_to_its_layer(page):
    page.open(grid="1x1x2", block="2x2x2", extent="2x2x3").type("[name=find]", "9")
    assert [label for label, _ in drawn(page, "launch")] == ["8", "9", "10", "11"]
    page.type("[name=z]", "3")
    assert [label for label, _ in drawn(page, "launch")] == ["·"] * 4


def test_a_billion_threads_are_fetched_only_where_they_are_seen(page):
    page.open(grid="1024x1024", block="32x32", find="500,000,123").reload()
    y, x = divmod(500_000_123, 32768)
    assert page.text("#pointed") == f"Index 500000123: thread ({x % 32}, {y % 32}) of block ({x // 32}, {y // 32})."
    before = drawn(page, "launch")
    ActionChains(page.driver, 0).drag_and_drop_by_offset(page.one("#launch canvas"), 150, 0).perform()
    moved = drawn(page.settle(), "launch")
    assert moved not in (before, [])
    script = "return performance.getEntriesByType('resource').reduce((sum, each) => sum + each.decodedBodySize, 0)"
    assert page.driver.execute_script(script) < 3e6
    link = copied(page, "#copy-link")
    page.driver.get("about:blank")
    page.driver.get(link)
    assert drawn(page.settle(), "launch") == moved


@pytest.mark.parametrize(
    ("title", "colour", "indices", "lines"),
    [
        ("The missing guard", OVERRUN, range(100, 128), 1),
        ("The grid rounded down", OVERRUN, [], 0),
        ("Height where", COLLISION, [index for index in range(8, 60) if index % 8 < 4], 1),
        ("blockDim for", COLLISION, [*range(16, 20), *range(32, 36)], 1),
        ("The forgotten barrier", RACE, range(64), 2),
        ("A stencil in place", RACE, [32, 64, 96], 2),
        ("32 bits", COLLISION, [], 1),
    ],
)
def test_a_classic_mistake_is_found_and_lit(page, title, colour, indices, lines):
    assert open_mistake(page, title) == page.text(".finding .tag")
    assert lit(page, colour) == list(indices)
    assert len(page.all(".line-error")) == lines


def test_a_conflict_that_cannot_be_told_in_full_lights_only_its_witness(page):
    source = "__global__ void k(int *x) { int i = threadIdx.x, a = x[(i + 1) % 4]; __syncthreads();"
    page.open(subject="kernel", grid="1", block="4", source=source + " x[i] = a + (i == 1) * x[i == 1 ? 0 : i]; }")
    assert lit(page, RACE) == [0]
    assert "Only the first element of the race" in page.text("#pointed")


def test_a_warps_sectors_and_banks_agree_with_the_servers_counts(page):
    open_mistake(page, "Rows and columns")
    assert "1,024 sectors" in page.text(".site[aria-pressed=true]")
    assert len(page.all(".sector")) == 1024 // 32
    open_mistake(page, "A tile without")
    assert "32 words in one bank" in page.text("#warp")
    assert "4,096" in page.text("#resources")
    page.click(".site:nth-child(2)").type("[name=warp]", "5")
    assert page.text("#warp").startswith("Warp 5 of block 0 has up to 1 word in one bank")


def test_typing_rechecks_and_marks_a_compile_error(page):
    open_mistake(page, "The missing guard")
    editor = page.click(".CodeMirror").driver.switch_to.active_element
    editor.send_keys(Keys.CONTROL + Keys.HOME + Keys.NULL, Keys.DOWN, Keys.END, " if (i >= m) return;")
    assert '"m" is undefined' in page.settle().text("#findings")
    assert len(page.all(".line-error")) == 1
    editor.send_keys(Keys.LEFT * 9, Keys.BACKSPACE, "n")
    assert page.settle().text(".verdict") == "No faults"
    assert not page.all(".line-error")


def test_the_form_follows_the_kernels_parameters(page):
    source = "struct S { int *to; int n; }; __global__ void k(float *x, S s) { x[s.to[threadIdx.x]] = s.n; }"
    page.open(subject="kernel", grid="1", block="2", source=source)
    assert [label.text for label in page.all("#arguments label")] == [
        "float *x length",
        "int *s.to length",
        "int s.n",
    ]
    assert page.text(".verdict") == "Not decided"
    assert page.text("#picture-problem")
    assert page.type("#arguments label:nth-child(2) input", "[1, 0]").text(".verdict") == "No faults"
    assert [label for label, _ in drawn(page, "launch")] == ["1", "0"]


@pytest.mark.parametrize(
    "formula",
    [
        "n - threadIdx.x;",
        "return n - threadIdx.x;  // reversed\n",
        "int i = n - threadIdx.x;",
        "int t = threadIdx.x;\nn -\n  t",
        "int t = threadIdx.x; n - t",
        "int i = n - threadIdx.x;\nif (i < 0) return;",
        "int i = threadIdx.x, j = 0;\ni = n - i;",
    ],
)
def test_a_formula_is_read_as_people_paste_it(page, formula):
    page.open(subject="formula", formula=formula, params="n = 2", grid="(1, 1)", block="3")
    assert [label for label, _ in drawn(page, "launch")] == ["2", "1", "0"]


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({"block": "2048"}, "1024"),
        ({"grid": "many"}, '"grid" takes one to three whole numbers'),
        ({"subject": "formula", "params": "n=1,000"}, "plain digits"),
        ({"subject": "kernel", "source": "__global__ void a() {} __global__ void b() {}"}, "Kernel: a, b"),
    ],
)
def test_a_mistake_is_named(page, state, message):
    assert message in page.open(**state).text("#findings")


def test_users_text_stays_text_in_the_page_and_in_the_shell(page, tmp_path):
    name = "<img src=x>'$(touch hit)'"
    args = json.dumps({"x": json.dumps({"name": name, "length": 1})})
    page.open(
        subject="kernel",
        grid="1",
        block="2",
        args=args,
        source="__global__ void k(int *x) { x[threadIdx.x] = 'a'; }",
    )
    assert f"{name}[1]" in page.text(".finding")
    assert not page.all("main img")
    output = subprocess.run(
        ["sh", "-c", copied(page, "#copy-curl")], cwd=tmp_path, capture_output=True, check=True
    ).stdout
    assert list(json.loads(output.splitlines()[0])["buffers"]) == [name]
    assert not list(tmp_path.iterdir())


def test_a_plan_leads_to_its_launch_and_back(page):
    page.open(view="plan").type("[name=plan_extent]", "100x70").type("[name=plan_block]", "32x8")
    assert "4 \N{MULTIPLICATION SIGN} 9" in page.text("#planned")
    page.click("#planned a").until(lambda: page.text("#data span") == "7,000 elements in rows of 100")
    page.driver.back()
    assert page.settle().one("[name=plan_extent]").get_attribute("value") == "100x70"


def test_a_file_gives_its_norms_or_the_reason(page, tmp_path):
    np.save(tmp_path / "a.npy", [[3, 4], [5, 12], [np.nan, 0]])
    (tmp_path / "b.json").write_text("[[1, 2], [3]]")
    page.open(view="norms")
    for name, shown in [("a.npy", "5  13  NaN"), ("b.json", "Row 1 has 1 value")]:
        page.one("#file").send_keys(str(tmp_path / name))
        assert shown in page.settle().text("#normed")


def test_without_a_gpu_the_measurements_say_so(page):
    page.open(view="gpu").click("#compare").click("#probe")
    assert "no GPU" in page.text("#devices")
    assert "this server has none" in page.text("#compared")
    assert "this server has none" in page.text("#probed")


def test_gpu_measurements_are_drawn(page):
    page.open(view="gpu")
    mock_fetch(page, "compare", f"Response.json({json.dumps(COMPARISON)})")
    mock_fetch(page, "probe", f"Response.json({json.dumps(PROBE)})")
    copy, structs = (bar.size["width"] for bar in page.click("#compare").all(".variants .bar span"))
    assert structs == pytest.approx(copy / 2, abs=1)
    tiles = [tile.text.split() for tile in page.click("#probe").all(".multiprocessors div")]
    assert tiles == [["SM", "2", "1"], ["SM", "10", "0", "2"]]


def refusal(status, headers=""):
    head = f'{{status: {status}, headers: {{"Content-Type": "application/problem+json", {headers}}}}}'
    return f"""new Response('{{"code": "", "detail": "Refused."}}', {head})"""


def test_a_token_is_asked_for_and_kept_out_of_links_and_commands(page):
    page.open()
    mock_fetch(page, "", f'options.headers.get("Authorization") !== "Bearer secret" && {refusal(401)}')
    assert page.type("[name=grid]", "2").text("#findings") == "Refused."
    assert page.type("#token", " secret" + Keys.ENTER).text(".verdict") == "No faults"
    assert "secret" not in copied(page, "#copy-link")
    assert re.findall(r"Bearer [^\"]*", copied(page, "#copy-curl")) == ["Bearer $GRIDLENS_TOKEN"] * 2


def test_a_busy_server_is_asked_again_and_a_lost_one_is_named(page):
    page.open()
    mock_fetch(page, "check", "!window.refused && (window.refused = " + refusal(503, '"Retry-After": "0"') + ")")
    assert "32 threads" in page.type("[name=grid]", "2").text("#findings")
    mock_fetch(page, "", "await Promise.reject(new TypeError())")
    assert "does not answer" in page.type("[name=grid]", "3").text("#findings")


def test_dark_mode_lasts(page):
    light = page.open().one("body").value_of_css_property("background-color")
    dark = page.click("#theme").reload().one("body").value_of_css_property("background-color")
    page.click("#theme")
    assert dark != light


def test_a_long_check_waits_for_its_button(page):
    source = "__global__ void k(char *x) { x[blockIdx.x * blockDim.x + threadIdx.x + 1] = 0; }"
    page.open(subject="kernel", grid="32768", block="1024", source=source)
    assert "Only the first 32,767 threads" in page.text("#pointed")
    page.click("#findings button").click(".finding")
    assert page.text("#pointed") == f"x[{2**25}] (overrun): thread (1023) of block (32767)."


def drop(page, name, text):
    script = """const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([arguments[1]], arguments[0]));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}))"""
    page.driver.execute_script(script, name, text)
    return page.settle()


@pytest.mark.parametrize("text", ["1.5,-2\n3,4", '\ufeff"x","y"\r\n1.5, -2\r\n\r\n3E+00,4\r\n'])
def test_plain_csv_dropped_on_any_view_gives_its_norms(page, text):
    assert drop(page.open(), "a.csv", text).text("#normed pre") == "2.5  5"


@pytest.mark.parametrize(
    "text",
    [
        "1,5;2",
        "id,x,y\n1,3,4",
        "x,y\n1,3,4",
        "0,1\n3,4",
        "3,,4",
        "3\t4",
        "x\n1,5",
        "",
        "0,1.5\n1,3\n2,4",
        "1.5 2\n3 4",
        "# x,y\n3,4",
        ",x,y\n0,3,4",
    ],
)
def test_other_csv_is_left_to_the_command_line(page, text):
    assert "gridlens norm" in drop(page.open(view="norms"), "a.csv", text).text("#normed")


@pytest.mark.parametrize(("grid", "block"), [("dim3 grid(2, 1);", "{4, 2}"), ("(2,)", "1<<2 x 2")])
def test_a_launch_is_drawn_as_the_server_reads_it(page, grid, block):
    page.open(grid=grid, block=block).type("[name=find]", "15")
    assert "thread (3, 1) of block (1)" in page.text("#pointed")


def test_a_large_value_of_an_argument_is_not_rounded(page):
    source = "__global__ void k(char *x, const long long *to) { x[to[0]] = 1; }"
    page.open(subject="kernel", grid="1", block="1", source=source, args=json.dumps({"to": f"[{2**53 + 1}]"}))
    assert f"x[{2**53 + 1}]" in page.text("#findings")


def test_a_kernel_does_not_stay_in_the_editor_as_a_schemes_code(page):
    page.open(subject="kernel", grid="many").click("[name=subject][value=scheme]")
    assert "__global__" not in page.text("#editor")


def test_an_old_verdict_fades_and_a_late_reply_is_dropped(page):
    page.open(subject="formula", formula="threadIdx.x", grid="1", block="4")
    mock_fetch(page, "check", "!window.release && await new Promise((resolve) => (window.release = resolve))")
    page.one("[name=size]").send_keys("2")
    page.until(lambda: float(page.one("#findings > *").value_of_css_property("opacity")) < 1)
    page.type("[name=size]", "4").driver.execute_script("release(Response.json({verdict: 'faulty'}))")
    assert page.settle().text(".verdict") == "No faults"


def test_the_tabs_fit_a_phone_in_one_row(page):
    metrics = {"width": 375, "height": 700, "deviceScaleFactor": 1, "mobile": True}
    page.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    try:
        assert len({tab.location["y"] for tab in page.open(subject="kernel").all("nav button")}) == 1
        assert page.driver.execute_script("return document.documentElement.scrollWidth") == 375
    finally:
        page.driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_the_button_of_an_earlier_launch_does_not_displace_the_new_check(page):
    page.open(grid="32768", block="1024")
    page.driver.execute_script("""const grid = document.querySelector("[name=grid]");
        grid.value = "1"; grid.dispatchEvent(new Event("input"));
        document.querySelector("#findings button").click();""")
    assert "1,024 threads" in page.settle().text("#findings")
