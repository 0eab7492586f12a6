"""The page of `rank -o report.html`: what it holds, then how Chromium lays it out."""

import re
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from bs4 import BeautifulSoup

import sdgrank
from sdgrank.analysis.overview import overview
from sdgrank.analysis.trade_off import trade_offs
from sdgrank.report.ranking import trade_off
from sdgrank.report.ranking.html import to_html
from sdgrank.report.toolkit import palette
from sdgrank.report.toolkit.axis import ChartAxis
from tests.analysis.cases import (
    HOSTILE,
    random_result,
    simple_result,
    write_hostile_project,
    write_project,
)
from tests.browser import (
    DESKTOP,
    PAPER,
    PHONE,
    browser,  # noqa: F401
    layout_faults,
    visit,  # noqa: F401
)
from tests.conftest import ROOT
from tests.report import hospital


@pytest.fixture
def report(run, folder):
    def report(*arguments, status=0):
        run("rank", *arguments, "-o", "report.html", status=status)
        return folder / "report.html"

    return report


def parsed(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def test_the_page_holds_the_decisions_and_both_hashes(run, paper, report):
    result, page = run("rank", "--format", "json").json(), parsed(report())
    assert [it.text for it in page.select("#record code")] == [
        result["spec"],
        result["evaluations"],
    ]
    assert [it.text for it in page.select(".decisions strong")] == ["mice_lr", "mpom", "im"]
    for section, outcome in zip(page.select(".purpose"), result["purposes"].values(), strict=True):
        names = [it.text for it in section.select(".stacks tbody th")]
        assert names == [it["generator"] for it in outcome["ranking"]]
    assert [it.text for it in page.select("#places tbody tr")[0]] == ["mice_lr", "1", "2", "2"]
    assert report().read_bytes() == report().read_bytes()


def test_an_excluded_generator_shows_the_value_that_fails(paper, report):
    with (paper / "spec.yaml").open("a") as spec:
        spec.write("    require: {AD: {max: 0.4}}\n")
    page = parsed(report("--purpose", "C"))
    assert [it.text for it in page.select(".fails")] == ["✗ 0.443"]
    assert "mc_medgan: AD is 0.443; it must be at most 0.4." in page.text


def test_values_that_differ_only_far_down_are_shown_apart():
    page = to_html(overview(simple_result({"x": 1}, {"a": [0.999991], "b": [0.999994]})))
    assert ">0.999991<" in page
    assert ">0.999994<" in page


def test_a_recorded_result_names_its_ledger(run, paper, report):
    for command in (("ledger", "init"), ("record", "spec"), ("record", "evaluations")):
        run(*command)
    page = parsed(report())
    assert "Ledger" in page.select_one("#record").text
    assert "does not confirm" not in page.text
    table = paper / "evaluations.csv"
    table.write_text(table.read_text().replace("0.338", "0.2"))
    assert "The ledger does not confirm this result." in parsed(report()).text


def test_the_page_is_written_when_one_or_none_qualifies(paper, report):
    spec = (paper / "spec.yaml").read_text()
    (paper / "spec.yaml").write_text(spec + "    require: {AD: {max: 0.32}}\n")
    text = parsed(report()).text
    assert "is the only generator that qualifies" in text
    assert "undefined" not in text
    (paper / "spec.yaml").write_text(spec + "    require: {AD: {max: 0}}\n")
    assert "No generator qualifies." in parsed(report(status=1)).text


@pytest.mark.parametrize("ok", [True, False])
def test_the_ledgers_state_is_shown(paper, ok):
    ledger = SimpleNamespace(id="abc123", sentences=("It says <this>.",), ok=ok)
    page = BeautifulSoup(
        to_html(overview(sdgrank.rank("spec.yaml", "evaluations.csv")), ledger), "html.parser"
    )
    assert "abc123 It says <this>." in " ".join(page.select_one("#record").text.split())
    assert ("The ledger does not confirm" in page.text) != ok


@pytest.mark.parametrize("seed", range(30))
def test_the_front_holds_exactly_the_dots_that_none_outdoes(seed):
    result = random_result(seed, scale=seed % 2)
    assert "</html>" in to_html(overview(result))
    found = trade_offs(result, result.purposes["P"])
    for plot in [trade_off.plot(it, ()) for it in found] if isinstance(found, list) else ():
        for dot in plot.dots:
            outdone = any(it != dot and it.x >= dot.x and it.y <= dot.y for it in plot.dots)
            assert dot.is_on_front != outdone


@pytest.mark.parametrize(
    ("low", "high", "ticks"),
    [
        (0, 3.25, (0, 1, 2, 3, 4)),
        (-0.31, 0.1, (-0.4, -0.3, -0.2, -0.1, 0, 0.1)),
        (2, 2, (1.5, 2, 2.5)),
    ],
)
def test_an_axis_covers_its_values_with_round_numbers(low, high, ticks):
    assert ChartAxis.covering(low, high).ticks == ticks


def linear(colour):
    digits = colour[1:] if len(colour) == 7 else colour[1] * 6
    channels = np.array(list(bytes.fromhex(digits))) / 255
    return np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)


def test_shades_darken_steadily_and_their_ink_meets_wcag_contrast():
    def luminance(colour):
        return linear(colour) @ [0.2126, 0.7152, 0.0722] + 0.05

    for sign in (1, -1):
        ramp = [palette.diverging(sign * step / 50) for step in range(51)]
        assert (np.diff([luminance(it.fill) for it in ramp]) < 0).all()
        for shade in [*ramp, *map(palette.category_shade, range(8))]:
            darker, lighter = sorted(map(luminance, shade))
            assert lighter / darker >= 4.5


def two_generators(folder):
    write_project(folder, ["a", "b"], ["x", "y"], purposes=1)


def fifty_with_long_names(folder):
    generators = [f"tabular_diffusion_with_differential_privacy_epsilon_{n}" for n in range(49)]
    metrics = [f"nearest_neighbour_adversarial_accuracy_{n}" for n in range(12)]
    write_project(folder, [*generators, "W" * 90], [*metrics, "M" * 60], runs=3)


def the_paper_with_undesired_metrics(folder):
    for source, name in (("sensitivity.yaml", "spec.yaml"), ("evaluations.csv", "evaluations.csv")):
        (folder / name).write_text((ROOT / "specs" / "paper" / source).read_text())


_LABEL_FAULTS = """() => [...document.querySelectorAll("svg")].flatMap(svg => {
  const names = [...svg.querySelectorAll(".name")], boxes = names.map(it => it.getBBox());
  const overlap = (a, b) => Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x) > 1
    && Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y) > 3;
  return names.filter((_, at) => boxes.slice(0, at).some(it => overlap(it, boxes[at])))
    .map(it => it.textContent);
})"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "write",
    [
        two_generators,
        fifty_with_long_names,
        the_paper_with_undesired_metrics,
        write_hostile_project,
        hospital.write,
    ],
)
def test_the_page_fits_a_desktop_a_phone_and_paper(folder, report, visit, write):  # noqa: F811
    write(folder)
    path = report()
    for width, media in ((DESKTOP, "screen"), (PHONE, "screen"), (PAPER, "print")):
        page = visit(path, width, media)
        assert layout_faults(page) == []
        assert page.evaluate(_LABEL_FAULTS) == []
        assert page.locator(".stacks .track").first.bounding_box()["width"] > 250
    assert re.search(rb"/Type /Page\b", page.pdf(format="A4"))


@pytest.mark.slow
def test_markup_stays_text_in_the_browser(folder, report, visit):  # noqa: F811
    write_hostile_project(folder)
    page = visit(report())
    assert page.title() == page.inner_text("h1") == HOSTILE
    assert page.locator("img, script, [onerror]").count() == 0
    assert page.locator(".stacks tbody th").first.inner_text() == f"{HOSTILE} c"
    assert not re.search("[\x1b\u202e]", page.content())


@pytest.mark.slow
def test_the_bars_are_as_long_as_the_scores(paper, report, visit):  # noqa: F811
    page = visit(report("--purpose", "A"))
    tracks = page.locator(".stacks .track").all()
    lengths = [
        sum(it.bounding_box()["width"] for it in track.locator("span").all()) for track in tracks
    ]
    per_point = tracks[0].bounding_box()["width"] / 4
    expected = [it / 16 * per_point for it in (52, 51, 45, 41, 40, 39, 37, 23)]
    assert lengths == pytest.approx(expected, abs=1)


@pytest.mark.slow
@pytest.mark.parametrize("deficiency", ["protanopia", "deuteranopia", "tritanopia"])
def test_indicators_stay_apart_for_colour_blind_readers(folder, report, visit, deficiency):  # noqa: F811
    write_project(folder, ["a", "b"], ["x", "y", "z"], purposes=1)
    page = visit(report())
    session = page.context.new_cdp_session(page)
    session.send("Emulation.setEmulatedVisionDeficiency", {"type": deficiency})
    swatches = [middle_pixel(page, it.screenshot()) for it in page.locator(".legend i").all()]
    assert len(swatches) == 3
    assert swatches[1] != list(bytes.fromhex(palette.category(1)[1:]))
    assert min(np.linalg.norm(np.subtract(*pair)) for pair in combinations(swatches, 2)) > 60


def middle_pixel(page, png):
    return page.evaluate(
        """async bytes => {
          const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
          const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
          canvas.drawImage(image, 0, 0);
          return [...canvas.getImageData(image.width / 2, image.height / 2, 1, 1).data.slice(0, 3)];
        }""",
        list(png),
    )
