"""Opens reports in headless Chromium. Import `browser` and `visit`, and mark the tests slow."""

import pytest

from tests.programs import program

DESKTOP, PHONE = 1200, 360
# A4 less the page margins, in CSS pixels.
PAPER = 688

_LAYOUT_FAULTS = """() => {
  const faults = [], page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) faults.push(`the page is ${page.scrollWidth}px wide`);
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode, parent = node.parentElement, text = node.data.trim();
    const range = document.createRange();
    range.selectNodeContents(node);
    const box = range.getBoundingClientRect();
    if (!text || !box.width) continue;
    const matrix = parent.getScreenCTM?.(), scale = matrix ? Math.hypot(matrix.a, matrix.b) : 1;
    if (parseFloat(getComputedStyle(parent).fontSize) * scale < 9) faults.push(`tiny: ${text}`);
    const cell = parent.closest("td, th")?.getBoundingClientRect();
    if (cell && (box.right > cell.right + 1 || box.left < cell.left - 1))
      faults.push(`spills from its cell: ${text}`);
    for (const word of node.data.matchAll(/(?<!\\w)[A-Za-z][a-z_]{1,13}(?!\\w)/g)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const lines = new Set([...range.getClientRects()].filter(it => it.width).map(it => it.top));
      if (lines.size > 1 && !parent.closest("code")) faults.push(`broken word: ${word[0]}`);
    }
    if (!parent.closest(".scroll") && (box.left < 0 || box.right > page.clientWidth))
      faults.push(`off the page: ${text}`);
  }
  return faults.slice(0, 10);
}"""


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """`visit(path, width)` gives a Playwright page.

    The test fails if the page fetches anything, logs an error or opens a dialog.
    """
    context = browser.new_context(offline=True)
    events = []

    def visit(path, width=DESKTOP, media="screen"):
        page, address = context.new_page(), path.resolve().as_uri()
        page.on("request", lambda it: it.url == address or events.append(f"fetched {it.url}"))
        page.on("console", lambda it: events.append(it.text))
        page.on("pageerror", lambda it: events.append(it.message))
        page.on("dialog", lambda it: (events.append(it.message), it.dismiss()))
        page.set_viewport_size({"width": width, "height": 900})
        page.emulate_media(media=media)
        page.goto(address)
        return page

    yield visit
    context.close()
    assert events == []


def layout_faults(page):
    """Sideways scrolling of the page, and text that is tiny, misplaced or broken in mid-word."""
    return page.evaluate(_LAYOUT_FAULTS)
