"""How long the explorer page takes to show things: from the key or click to the painted frame.

    python bench/explorer.py        needs the extras `test` and `gates`, and chromium on the PATH

The last table shows how the times grow with the program. The median and the 95th percentile are
wall-clock times, so run this on an idle computer. CPU is the mean time that the server and the
browser together spend on each click.
"""

import shutil
import statistics
import tempfile
import threading
import time
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from sm213.explorer.answers import Explorer
from sm213.explorer.documents import Library
from sm213.explorer.server import Server
from sm213.sim.cores import CORES

PROGRAM = Path(__file__).parent / "programs" / "held_out" / "quicksort.c"
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
STEPS = 25
#: The usual size, ten times it, and nearly the longest text that the page takes.
SIZES = (1, 10, 100)

#: Does something, waits until the page has all its answers, and then for the frame that shows them.
TIMED = """async (selector) => {
  const start = performance.now(), body = document.body;
  const answered = new Promise((done) => new MutationObserver((_, observer) => {
    if (body.ariaBusy === "false") observer.disconnect(), done();
  }).observe(body, { attributeFilter: ["aria-busy"] }));
  %s;
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
}"""
CLICK = """document.querySelector(selector)
  .dispatchEvent(new MouseEvent("click", { bubbles: true })); await answered"""
KEY = """document.querySelector(selector).focus(); document.execCommand("insertText", false, " ")"""


def program(size: int) -> str:
    """C whose lines, cycles, output, data and depth of calls are all in proportion to `size`."""
    functions = range(20 * size)
    return (
        "#include <stdio.h>\n"
        + "".join(
            f"int f{n}(int x) {{\n    int y = x + {n};\n    if (y < 0)\n        y = -y;\n"
            "    return y;\n}\n"
            for n in functions
        )
        + f"int data[{200 * size}];\n"
        + "int down(int depth) {\n    if (depth > 0)\n        return down(depth - 1) + 1;\n"
        + f"    for (int n = 0; n < {200 * size}; n++)\n        data[n] = n;\n"
        + f'    for (int n = 0; n < {20 * size}; n++)\n        printf("%d\\n", data[n]);\n'
        + "    int sum = 0;\n"
        + "".join(f"    sum += f{n}(sum & 7);\n" for n in functions)
        + f"    return sum;\n}}\nint main(void) {{ return down({20 * size}); }}\n"
    )


class Meter:
    def __init__(self, browser: Browser, page: Page) -> None:
        self.page, self._browser = page, browser.new_browser_cdp_session()

    def _cpu_seconds(self) -> float:
        """Of the server, which is in this process, and of all the browser's processes."""
        processes = self._browser.send("SystemInfo.getProcessInfo")["processInfo"]
        return time.process_time() + float(sum(each["cpuTime"] for each in processes))

    def click(self, selector: str) -> float:
        return float(self.page.evaluate(TIMED % CLICK, selector))

    def key(self, selector: str) -> float:
        """The page checks a program only after a pause in the typing, so this does not wait."""
        return float(self.page.evaluate(TIMED % KEY, selector))

    def report(self, what: str, selectors: list[str]) -> None:
        before = self._cpu_seconds()
        times = sorted(map(self.click, selectors))
        cpu = 1000 * (self._cpu_seconds() - before) / len(times)
        figures = statistics.median(times), times[len(times) * 95 // 100], cpu
        print(f"  {what:<34}" + "".join(f"{each:>7.0f}" for each in figures), flush=True)


def steps(*moves: str) -> list[str]:
    return [f"[data-move={move}]" for move in moves for _ in range(STEPS)]


def measure(meter: Meter) -> None:
    page = meter.page
    meter.report("cycle or instruction", steps("cycle", "instruction"))
    meter.report("the same backwards", steps("instruction-back", "cycle-back"))
    meter.report("line of C, both ways", steps("line", "line-back"))
    meter.click("[data-view=stages]")
    meter.report("cycle, with the stage chart", steps("cycle"))

    meter.click("[data-view=gates]")
    page.wait_for_selector("#drawing svg")
    meter.report("cycle, with the ALU's gates", steps("cycle"))
    meter.report("why a bit is 0 or 1", [f"#gate-bits [data-key='{n}']" for n in range(32)])
    blocks = (node.get_attribute("data-block") for node in page.locator("[data-block]").all())
    meter.report("a block's gates", [f"[data-block={block}]" for block in blocks])

    meter.click("[data-view=datapath]")
    page.click("#run")
    page.wait_for_selector("#status.halt")
    meter.report(f"back, after {page.inner_text('#cycle')} cycles", steps("instruction-back"))


def measure_size(browser: Browser, folder: Path, size: int) -> dict[str, float]:
    """Median times, deep in `program(size)`, with a breakpoint in each function's dead code."""
    text, path = program(size), folder / f"size_{size}.c"
    path.write_text(text, encoding="utf-8")
    page = open_page(browser, path, folder, "multicycle")
    times = {"KiB of C": len(text) / 1024, "loading": page.evaluate("performance.now()")}
    meter = Meter(browser, page)

    def median(what: str, selectors: list[str]) -> None:
        times[what] = statistics.median(map(meter.click, selectors))

    lines = list(enumerate(text.splitlines(), 1))
    page.evaluate(
        "async (lines) => lines.forEach((await import('./editor.js')).toggleBreakpoint)",
        [number for number, line in lines if line.endswith(("y = -y;", "int sum = 0;"))],
    )
    median("run to a breakpoint", ["#run"])
    for move in ("instruction", "instruction-back", "line", "line-back"):
        median(move.replace("-", " "), steps(move))
    meter.click("[data-view=gates]")
    page.wait_for_selector("#drawing svg")
    median("cycle, with the ALU's gates", steps("cycle"))
    meter.click("[data-view=datapath]")
    median("run to the end", ["#run"])
    page.wait_for_selector("#status.halt")
    times["a key in the editor"] = statistics.median(meter.key("#text") for _ in range(STEPS))
    median("checking the edit", ["[data-move=restart]"])
    page.close()
    return times


def open_page(browser: Browser, path: Path, drafts: Path, core: str) -> Page:
    server = Server(Explorer(Library(str(path), drafts), core), 0)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.set_default_timeout(600_000)
    page.goto(server.url)
    page.wait_for_selector("body[aria-busy=false] #listing .row")
    return page


def main() -> None:
    with sync_playwright() as driver, tempfile.TemporaryDirectory() as name:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        for core in CORES:
            print(f"{core + ', ms':<36}{'median':>7}{'95%':>7}{'CPU':>7}")
            with open_page(browser, PROGRAM, Path(name), core) as page:
                measure(Meter(browser, page))
        print(f"{'by size, median ms':<36}" + "".join(f"{f'{size}×':>7}" for size in SIZES))
        columns = [measure_size(browser, Path(name), size) for size in SIZES]
        for what in columns[0]:
            print(f"  {what:<34}" + "".join(f"{times[what]:>7.0f}" for times in columns))


if __name__ == "__main__":
    main()
