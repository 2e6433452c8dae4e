"""Each kind of page draws in a browser that has no network, and its tables sort."""

import shutil

import pytest

from fleetsim.report.sweep.page import sweep_page
from tests.report.kinds import KINDS
from tests.report.points import point

pytestmark = pytest.mark.slow

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
MARKS = """() => Object.fromEntries([...document.querySelectorAll("[id^=chart-]")].map((chart) => [
    chart.id,
    [...chart.querySelectorAll(".cartesianlayer :is(path.point, .point path, .js-line, image)")]
        .map((mark) => mark.getBoundingClientRect())
        .filter((box) => box.width || box.height).length,
]))"""


@pytest.fixture(scope="module")
def tab():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=OFFLINE)
        page = browser.new_page(offline=True)
        page.set_default_timeout(120_000)
        yield page
        browser.close()


@pytest.fixture
def troubles(tab):
    """Errors, and requests for anything but the page itself, which are blocked."""
    seen = []

    def admit(route):
        if route.request.is_navigation_request() and route.request.url.endswith("/report.html"):
            return route.continue_()
        seen.append(f"request: {route.request.url}")
        return route.abort()

    listeners = {
        "console": lambda line: line.type in ("error", "warning") and seen.append(f"console: {line.text}"),
        "pageerror": lambda error: seen.append(f"error: {error.message}"),
    }
    tab.route("**/*", admit)
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield seen
    tab.unroute("**/*")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)


def show(tab, folder, source=None):
    if source:
        (folder / "report.html").write_text(source, "utf-8")
    tab.goto((folder / "report.html").as_uri())
    tab.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")


@pytest.mark.parametrize("kind", KINDS)
def test_every_chart_draws_with_no_error_and_no_request(tab, troubles, tmp_path, kind):
    KINDS[kind](tmp_path)
    show(tab, tmp_path)
    marks = tab.evaluate(MARKS)
    assert marks
    assert [chart for chart, count in marks.items() if not count] == []
    assert troubles == []


def test_errors_and_requests_would_be_noticed(tab, troubles, tmp_path):
    show(tab, tmp_path, '<img src="beside.png"><script>console.error("said"); throw Error("thrown")</script>')
    assert {f"request: {(tmp_path / 'beside.png').as_uri()}", "console: said", "error: thrown"} <= set(
        troubles
    )


def test_a_header_sorts_by_value_by_mouse_and_by_keyboard(tab, troubles, tmp_path):
    """As text, $1.20M would come before $900 and 10 before 9. Blanks stay last either way."""
    rows = [
        point({"a": 10}, cost_usd=1.2e6),
        point({"a": "auto"}),
        point({"a": 9}, cost_usd=900),
        point({"a": 0.5}, cost_usd=None),
        point({"a": 0.25}, cost_usd=35e3),
    ]
    show(tab, tmp_path, sweep_page(rows))
    numbers, cost = tab.locator("tbody td:first-child"), tab.get_by_role("button", name="Cost", exact=True)
    cost.click()
    assert "".join(numbers.all_inner_texts()) == "35124"
    tab.keyboard.press("Enter")
    assert "".join(numbers.all_inner_texts()) == "15324"
    assert tab.locator("th[aria-sort=descending]").all_inner_texts() == ["Cost"]
    tab.get_by_role("button", name="a", exact=True).press("Space")
    assert "".join(numbers.all_inner_texts()) == "54312"
    assert troubles == []


def test_a_long_table_sorts_the_rows_that_it_does_not_yet_show(tab, troubles, tmp_path):
    show(tab, tmp_path, sweep_page([point({"a": n}, availability=0.9 - n / 1000) for n in range(250)]))
    shown = tab.locator("tbody td:first-child:visible")
    tab.get_by_role("button", name="Host availability").click()
    assert (shown.count(), shown.first.inner_text()) == (200, "250")
    tab.get_by_role("button", name="Show all 250").click()
    assert (shown.count(), troubles) == (250, [])
