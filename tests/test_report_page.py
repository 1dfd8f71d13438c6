"""The page in Chromium and in Firefox. Firefox runs in dark mode."""

import base64
import os
import re
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait
from test_report_documents import MARKUP, program, run, write_page
from test_report_tables import AWKWARD, fail, study

from mld.measurements import Reason
from mld.report.page.terms import REASONS

LABELS = ["myula", "projected", "mld", MARKUP, *AWKWARD]
FLAGS = (
    "--headless --disable-gpu --disable-background-networking --no-first-run "
    "--disable-component-update --disable-sync"
).split()

# Whatever is cut off, tiny or faint, and every figure that scrolls without saying so.
FAULTS = """
const faults = [], page = document.documentElement;
if (page.scrollWidth > page.clientWidth) faults.push("the page scrolls sideways");
const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3)
  .map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4)
  .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
const behind = (node) => {
  const colour = getComputedStyle(node).backgroundColor;
  return colour === "rgba(0, 0, 0, 0)" ? behind(node.parentElement) : colour;
};
for (const node of document.querySelectorAll("body :not(u, option, script, svg *)")) {
  const own = [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
  if (!own || !node.checkVisibility()) continue;
  const style = getComputedStyle(node), box = node.getBoundingClientRect();
  const contrast = light(style.color) / light(behind(node));
  if (box.left < 0 || box.right > page.clientWidth) faults.push(`cut: ${node.textContent}`);
  if (parseFloat(style.fontSize) < 11) faults.push(`tiny: ${node.textContent}`);
  if (Math.max(contrast, 1 / contrast) < 4.5) faults.push(`faint: ${node.textContent}`);
}
for (const box of document.querySelectorAll(".scroll, dialog[open]")) {
  const hinted = box.querySelector("img") && box.previousElementSibling.checkVisibility();
  if (box.scrollWidth > box.clientWidth + 1 !== Boolean(hinted)) faults.push(box.outerHTML);
}
for (const image of document.images) {
  if (image.width < 7 * 100) faults.push("6.5 points in a figure are under 9 pixels");
}
for (const plot of document.querySelectorAll("dialog[open] svg")) {
  const size = parseFloat(getComputedStyle(plot).fontSize) * plot.getScreenCTM().a;
  if (size < 10) faults.push("a plot's labels are tiny");
}
return faults.map((fault) => fault.slice(0, 200));
"""


def chromium(profile):
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = program("chromium"), True
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in [*FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * as_root]:
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"download.default_directory": str(profile / "saved")})
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def firefox(profile):
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or program("firefox")
    options.enable_bidi = True
    for flag in ("--headless", "--profile", str(profile)):
        options.add_argument(flag)
    options.set_preference("network.dns.disabled", True)
    options.set_preference("layout.css.prefers-color-scheme.content-override", 0)
    options.set_preference("browser.download.folderList", 2)  # which means the next
    options.set_preference("browser.download.dir", str(profile / "saved"))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    tables = fail(study(LABELS, ["tv", "kl"]), "projected", "infinite")
    costs = tables["complexity"]
    lost = (costs.sampler == "myula") & (costs.dim == 8) & (costs.epsilon == 0.1)
    costs.loc[lost, ["iterations", "relaxation", "left_out"]] = None, None, Reason.NOT_REACHED
    return write_page(tables, tmp_path_factory.mktemp("report"))


def select(page, selector):
    return page.find_elements(By.CSS_SELECTOR, selector)


def until(page, condition):
    return WebDriverWait(page, 20, 0.05).until(lambda _: condition())


def resize(page, width):
    size = {"width": width, "height": 800}
    page.browsing_context.set_viewport(page.current_window_handle, size)
    until(page, lambda: page.execute_script("return innerWidth") == width)
    page.execute_async_script("requestAnimationFrame(arguments[0])")  # which follows `resize`


def press(page, *keys):
    ActionChains(page, 0).send_keys(*keys).perform()


def the_answer_comes_first(page):
    order = [section.get_attribute("id") for section in select(page, "section")]
    assert order[:4] == ["answer", "names", "findings", "experiments"]
    assert order[-3:] == ["chapter-1", "files", "provenance"]
    first = select(page, "#answer :is(.answer, table, img)")
    assert [node.tag_name for node in first[:3]] == ["p", "table", "img"]
    assert "X: disagrees. One <more> finding." in select(page, "#answer")[0].text
    names = select(page, "#names")[0].text
    assert all(word in names for word in ("MYULA", "mld-oracle", "KL", "held-out", "the talk"))
    assert [image.get_property("naturalWidth") for image in select(page, "img")] == [700] * 6
    assert not select(page, "[src]:not([src^='data:']), [href*='//'], #made")


def nothing_is_cut_off(page):
    paper = select(page, "body")[0].value_of_css_property("background-color")
    assert ("255, 255, 255" in paper) == (page.name != "firefox")
    for width in (1920, 768, 360):
        resize(page, width)
        assert page.execute_script(FAULTS) == []
        assert bool(select(page, ".cards")) == (width == 360)
    assert select(page, "#chapter-1 td")[-1].text.split() == ["value", "10", "0.088", "off"]


def filters_combine_last_and_clear(page):
    def shown():
        rows = select(page, "#exponents tbody tr:not([hidden], .group)")
        return [[cell.text for cell in select(row, "th")] for row in rows]

    def count():
        return select(page, "#exponents output")[0].text

    menus = {m.get_attribute("name"): Select(m) for m in select(page, "#exponents select")}
    menus["target"].select_by_visible_text("uniform_box")
    menus["distance"].select_by_visible_text("KL")
    assert shown() == [[label, "KL"] for label in LABELS]
    menus["sampler"].select_by_index(1 + LABELS.index(MARKUP))
    page.refresh()
    assert (shown(), count()) == ([[MARKUP, "KL"]], "1 of 18 rows")
    select(page, "#exponents button")[0].click()
    assert count() == "18 of 18 rows"
    page.refresh()
    assert count() == "18 of 18 rows"


def a_fit_is_read_by_keyboard(page):
    def place(node, *names):
        return [float(node.get_dom_attribute(name)) for name in names]

    link = select(page, "#exponents tbody a")[1]
    link.send_keys(Keys.ENTER)
    assert select(page, "dialog h3")[0].text == "myula on box, TV: cost against ε"
    figures = select(page, "dialog figure")
    assert len(figures) == 2
    for figure in figures:
        assert "5 points drawn: 4 filled, 1 hollow." in figure.text
        assert f"1 point not drawn. {REASONS[Reason.NOT_REACHED]}" in figure.text
        assert len(select(figure, ".left-out")) == 1
        # Both columns are exact power laws, so each line must end on its own points.
        used = [v for point in select(figure, ".used") for v in place(point, "cx", "cy")]
        ends = [v for line in select(figure, ".fit") for v in place(line, "x1", "y1", "x2", "y2")]
        assert len(used) == 8
        assert ends == pytest.approx(used, abs=0.05)
    press(page, Keys.TAB, Keys.ARROW_RIGHT)
    said = select(page, "dialog output")[0]
    assert said.text.startswith("At dimension 2, 1/ε 10, ")
    assert said.text.endswith(REASONS[Reason.TOO_LARGE])
    press(page, Keys.ARROW_RIGHT)
    assert said.text.endswith("In the fit.")
    press(page, Keys.ESCAPE)
    until(page, lambda: "#fit" not in page.current_url)
    assert page.switch_to.active_element == link


def a_fit_is_read_by_touch(page):
    page.get(f"{page.current_url}#fit-1")
    dot = until(page, lambda: select(page, "dialog[open] .left-out"))[0]
    finger = ActionBuilder(page, mouse=PointerInput("touch", "finger"), duration=0)
    finger.pointer_action.move_to(dot, 8, 6).pointer_down().pointer_up()
    finger.perform()
    until(page, lambda: REASONS[Reason.TOO_LARGE] in select(page, "dialog output")[0].text)
    assert page.execute_script(FAULTS) == []
    select(page, "dialog button")[0].click()


def a_rate_without_points_says_why(page):
    page.find_element(By.CSS_SELECTOR, "#exponents a[href='#fit-6']").click()
    assert f"6 points not drawn. {REASONS[Reason.INFINITE]}" in select(page, "dialog")[0].text
    assert not select(page, "dialog svg")
    press(page, Keys.ESCAPE)


def copied_text_keeps_its_exponents(page):
    page.execute_script("getSelection().selectAllChildren(document.querySelector('#talk table'))")
    ActionChains(page, 0).key_down(Keys.CONTROL).send_keys("c").key_up(Keys.CONTROL).perform()
    box = page.execute_script(
        "return document.body.appendChild(document.createElement('textarea'))"
    )
    box.send_keys(Keys.CONTROL, "v")
    assert re.search(r"d\^1\.75/ε\^1\.75\s+d\^4/ε\^4", box.get_property("value"))


def print_cuts_nothing(page, folder):
    (folder / "page.pdf").write_bytes(base64.b64decode(page.print_page()))
    text = run(folder, "pdftotext", "-layout", "page.pdf", "-")
    assert re.search(r"=1\+1 +0\.078 +0\.079 .* 0\.087 +0\.088", text)
    assert "name: mine" in text  # which is folded away on a screen
    assert not select(page, "#provenance details[open]")


def files_are_saved_by_a_page_sent_alone(page, report, folder):
    page.get(Path(shutil.copy(report, folder)).as_uri())
    for name in ("overview.png", "tables/headline.csv", "tables/wide.tex", "references.bib"):
        own, saved = report.parent / name, folder / "saved" / Path(name).name
        select(page, f"a[download='{own.name}']")[0].click()
        until(page, lambda saved=saved: saved.exists() and saved.stat().st_size)
        assert saved.read_bytes() == own.read_bytes()


@pytest.mark.parametrize("start", [chromium, firefox])
def test_the_page(start, report, tmp_path):
    """One test, since each worker that got a part would start a browser of its own."""
    with start(tmp_path) as page:
        errors = []
        page.script.add_javascript_error_handler(errors.append)
        page.get(report.as_uri())
        resize(page, 1400)
        the_answer_comes_first(page)
        filters_combine_last_and_clear(page)
        a_fit_is_read_by_keyboard(page)
        a_rate_without_points_says_why(page)
        nothing_is_cut_off(page)
        a_fit_is_read_by_touch(page)
        print_cuts_nothing(page, tmp_path)
        resize(page, 1400)
        copied_text_keeps_its_exponents(page)
        files_are_saved_by_a_page_sent_alone(page, report, tmp_path)
        assert errors == []
