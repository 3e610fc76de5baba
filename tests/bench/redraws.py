"""How soon the explorer shows a change, in headless Chromium."""

import statistics

import browser
from harness import print_table, serve_gridlens, show_ms

ROUNDS = 21
KERNEL = """__global__ void scale(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= 2;
}"""

# From the event to the end of the frame that has all that is in view. The picture's card is busy until then.
TIME_CHANGE = """const [selector, value, done] = arguments, card = document.querySelector("#pictures");
    const control = document.querySelector(selector), start = performance.now();
    new MutationObserver((_, observer) => {
      if (card.ariaBusy) return;
      observer.disconnect();
      setTimeout(() => done(performance.now() - start));
    }).observe(card, { attributeFilter: ["aria-busy"] });
    if (control.tagName === "CANVAS") control.dispatchEvent(new KeyboardEvent("keydown", { key: value }));
    else Object.assign(control, { value }).dispatchEvent(new Event("input"));"""


def redraw_rows(url):
    billion, grid = {"grid": "1024x1024", "block": "32x32"}, "[name=grid]"
    changes = [
        ("another grid, about 200 threads", {}, grid, lambda n: f"{4 + n % 2}x{2 + n % 3}"),
        ("another grid, about 2^30 threads", billion, grid, lambda n: f"{1000 + n}x1024"),
        (
            "another grid for a formula, about 2^16 threads",
            {"subject": "formula", "block": "16x16"},
            grid,
            lambda n: f"{10 + n}x16",
        ),
        (
            "another grid for a kernel, about 2^12 threads",
            {"subject": "kernel", "source": KERNEL, "block": "256"},
            grid,
            lambda n: f"{10 + n}",
        ),
        ("another z layer", {"grid": "4x4x8", "block": "8x8x4"}, "[name=z]", lambda n: f"{1 + n}"),
        ("a jump to an index among 2^30", billion, "[name=find]", lambda n: f"{(1 + n) * 40_000_123}"),
        ("zooming in on 2^30 elements", billion, "#data canvas", lambda n: "+" if n % 16 < 12 else "-"),
    ]
    with browser.chromium(url) as page:
        for name, state, selector, value_at in changes:
            page.open(**state)
            times = [
                page.settle().driver.execute_async_script(TIME_CHANGE, selector, value_at(n)) for n in range(ROUNDS)
            ]
            yield [name, show_ms(statistics.median(times)), show_ms(max(times))]


def run():
    if not (browser.BROWSER and browser.DRIVER):
        print("\nSkipped redraws: they need chromium and chromedriver on the PATH.")
        return
    with serve_gridlens() as server:
        header = ["change", "median (target 100 ms)", "slowest"]
        print_table("The explorer's redraws", header, redraw_rows(f"http://127.0.0.1:{server.port}"))
