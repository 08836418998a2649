"""The viewer's three jobs, and the static page, in headless Chromium."""

import os
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pypdfium2
import pytest
import standins
import tiny
from commands import run
from parsed_docs import JAM, RUN
from playwright.sync_api import expect, sync_playwright
from viewers import running

from spacy_rsmm import read_treebank

pytestmark = pytest.mark.slow

SHED, KITES = "She painted the old shed.", "Red kites soar over hills."
MARKUP = "(S (NP (NN <img/src=x>)) (VP (VB </text><script>) (PP (IN of) (NP (NN &amp;)))))"
LONG = "(S {})".format(" ".join(f"(NP (JJ yellow{n}) (NN kite{n}))" for n in range(30)))
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("RSMM_NEEDS_BROWSER") else pytest.skip)("install Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def page(browser):
    """A tab, in which no script fails and nothing is loaded from elsewhere."""
    context, failures, addresses = browser.new_context(), [], []
    page = context.new_page()
    page.on("pageerror", lambda error: failures.append(error))
    page.on("request", lambda request: addresses.append(request.url))
    yield page
    context.close()
    assert not failures
    assert all(it.startswith(("http://127.0.0.1:", "file:", "blob:")) for it in addresses)


@pytest.fixture
def english(page, tmp_path, tiny_model):
    with running(tmp_path / "store", model=tiny_model) as server:
        page.goto(server.address)
        yield server


def parse(page, text):
    page.get_by_label("Text to parse").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator("#parsed svg").first).to_be_visible()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return Path(download.value.path()).read_text(encoding="utf-8")


def shown(page):
    return downloaded(page, page.locator("#corrected").get_by_label("Save as Brackets")).strip()


def test_trying_a_text(page, english):
    parse(page, f"{SHED} {KITES}")
    expect(page.locator("#parsed h2")).to_have_text([SHED, KITES])
    card = page.locator("#parsed article").first
    assert downloaded(page, card.get_by_label("Save as Brackets")) == f"{tiny.ENGLISH[0]}\n"
    assert "[NN [shed]]" in downloaded(page, card.get_by_label("Save as LaTeX"))
    svg = ElementTree.fromstring(downloaded(page, card.get_by_label("Save as SVG")))
    assert "painted" in [it.text for it in svg.iter()]

    card.get_by_role("application").focus()
    press(page, "ArrowDown", "ArrowDown", "ArrowRight")
    expect(card.locator(".reading")).to_contain_text("VP · verb phrase · confidence")
    press(page, "]")
    expect(card).to_contain_text("Tree 2 of 10")
    assert downloaded(page, card.get_by_label("Save as Brackets")) != f"{tiny.ENGLISH[0]}\n"

    for extra in "Function tags", "Traces":
        page.get_by_label(extra).check()
        expect(page.locator("#try-status")).to_contain_text(f"has not learned {extra.lower()}")
    page.get_by_label("Text to parse").fill("小猫喝牛奶。")
    page.get_by_role("button", name="Parse").click()
    expect(page.locator("#try-error")).to_contain_text("Choose zh_base")


def test_a_label_is_explained_by_its_own_treebank(page, tmp_path):
    trees = standins.write(tmp_path / "id.mrg", "(S (VBP Ditutup) (PUN .))\n(S (VBP Do) (. .))")
    with running(tmp_path / "store", trees) as server:
        page.goto(server.address)
        page.get_by_label("Tregex pattern").fill("S")
        page.get_by_label("Tregex pattern").press("Enter")
        expect(page.locator("#hits article")).to_have_count(2)
        for k, meaning in enumerate(["passive verb", "present tense"]):
            card = page.locator("#hits article").nth(k)
            card.get_by_role("application").focus()
            press(page, "ArrowDown", "ArrowDown")
            expect(card.locator(".reading")).to_contain_text(f"VBP · {meaning}")


def test_searching(page, tmp_path):
    one = standins.write(tmp_path / "one.mrg", f"{MARKUP}\n{RUN}\n")
    other = standins.write(tmp_path / "other.mrg", f"{JAM}\n" * 12)
    with running(tmp_path / "store", one, other) as server:
        page.goto(server.address)
        field = page.get_by_label("Tregex pattern")
        field.fill("NP < (PP")
        field.press("Enter")
        expect(page.locator("#search-error")).to_contain_text("this ( is never closed")
        assert field.evaluate("it => [it.selectionStart, it.selectionEnd]") == [5, 6]

        field.fill("PP")
        field.press("Enter")
        expect(page.locator("#count")).to_have_text("25 matches in 13 trees.")
        expect(page.locator("#by-file td")).to_have_text([str(one), "1", str(other), "24"])
        expect(page.locator("#hits article")).to_have_count(10)
        first = page.locator("#hits article").first
        expect(first.locator("h2")).to_have_text("<img/src=x> </text><script> of &amp;")
        expect(first.locator("mark")).to_have_text("of &amp;")
        expect(first).to_contain_text("one.mrg, line 1")
        expect(first.locator("svg")).to_contain_text("</text><script>")
        expect(page.locator("main img, main script")).to_have_count(0)
        page.get_by_role("button", name="Next page").click()
        expect(page.locator("#hits article")).to_have_count(3)


def test_a_long_tree_fits_a_narrow_dark_window_and_zooms_and_folds(page, tmp_path):
    page.set_viewport_size({"width": 380, "height": 700})
    page.emulate_media(color_scheme="dark")
    with running(tmp_path / "store", standins.write(tmp_path / "a.mrg", LONG)) as server:
        page.goto(server.address)
        page.get_by_label("Tregex pattern").fill("NP")
        press(page, "Enter")
        svg, tree = page.locator("#hits svg"), page.get_by_role("application")
        expect(svg).to_have_css("color", "rgb(230, 231, 233)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
        assert (width := svg.bounding_box()["width"]) < 380
        tree.focus()
        press(page, "+", "+")
        expect(svg).not_to_have_css("max-width", "100%")
        assert tree.evaluate("it => it.scrollWidth") > 1.5 * width
        press(page, "0", "ArrowDown", "Space")
        expect(svg.locator("text")).to_have_text(["S", "yellow0 … kite29"])
        press(page, "Space")
        expect(svg).to_contain_text("kite15")


def test_correcting_from_the_keyboard_loses_nothing(page, english, tmp_path, tiny_model):
    parse(page, f"{SHED} {KITES}")
    page.locator("#parsed article").first.get_by_role("button", name="Correct").click()
    tree, made = page.locator("#corrected [role=application]"), page.locator("#corrections li")
    expect(tree).to_be_focused()
    press(page, *["ArrowDown"] * 3, *["ArrowRight"] * 3, "Shift+ArrowRight", "Enter")
    page.keyboard.type("np\n")
    expect(made).to_have_text(["NP old shed×"])
    assert "(NP (JJ old) (NN shed))" in shown(page)

    tree.focus()
    press(page, "ArrowDown", "t")
    page.keyboard.type("NN\n")
    expect(made).to_have_count(2)
    page.locator("#words span").nth(2).click()
    page.locator("#words span").nth(3).click(modifiers=["Shift"])
    press(page, "Enter")
    page.keyboard.type("NP\n")
    expect(page.locator("#correct-error")).to_contain_text("overlap")
    press(page, "Escape")
    page.locator("#words span").first.click()
    press(page, "ArrowUp", "Delete")
    expect(made).to_have_count(3)
    assert "(NP (PRP She))" not in shown(page)
    press(page, "Control+z")
    expect(made).to_have_count(2)

    page.reload()
    expect(made).to_have_count(2)
    corrected = shown(page)
    assert "(NP (PRP She))" in corrected and "(NP (NN old) (NN shed))" in corrected
    press(page, "a")
    expect(page.locator("#words")).to_contain_text("kites")
    expect(page.locator("#queue-status")).to_have_text("1 of 2 accepted")

    with running(tmp_path / "store", model=tiny_model) as later:
        page.goto(later.address)
        page.get_by_role("tab", name="Correct").click()
        page.get_by_label("Sentences from").select_option("accepted")
        expect(made).to_have_count(2)
        trees = downloaded(page, page.get_by_role("link", name="Download 1 accepted tree"))
        page.get_by_role("button", name="Withdraw").click()
        expect(page.locator("#download")).to_be_hidden()
    path = standins.write(tmp_path / "accepted.mrg", trees)
    assert list(map(str, read_treebank(path))) == [corrected]


def test_correcting_a_chinese_file_from_its_least_certain_sentence(
    page, tmp_path, tiny_joint_model
):
    texts = standins.write(tmp_path / "a.txt", "小猫喝牛奶。\n\n图书馆喝买他个喝小猫图书馆买。\n")
    with running(tmp_path / "store", texts, model=tiny_joint_model) as server:
        page.goto(server.address)
        page.get_by_role("tab", name="Correct").click()
        page.get_by_label("Sentences from").select_option(f"file:{texts}")
        expect(page.locator("#queue-status")).to_have_text("0 of 2 accepted")
        page.get_by_label("Least certain first").check()
        expect(page.locator("#words")).to_contain_text("图书")
        figures = list(map(float, page.locator("#queue span").all_inner_texts()))
        assert figures[0] < figures[1]

        page.locator("#queue button").last.click()
        words = page.locator("#words span")
        expect(words).to_have_text(["小猫", "喝", "牛奶", "。"])
        words.first.click()
        press(page, "w")
        page.get_by_label("The words, with a space").fill("小 猫")
        press(page, "Enter")
        expect(words).to_have_count(5)
        words.first.drag_to(words.nth(1))
        press(page, "Enter")
        page.keyboard.type("NP\n")
        expect(page.locator("#corrections li")).to_have_text(["NP 小 猫×"])
        press(page, "a")
        expect(page.locator("#queue-status")).to_have_text("1 of 2 accepted")
        (tree,) = read_treebank(standins.write(tmp_path / "zh.mrg", server.client.download("zh")))
    assert ["小", "猫"] in [it.words() for it in tree.subtrees() if it.label == "NP"]


def test_the_static_page_fits_the_window_and_prints_each_tree_whole_with_its_sentence(
    page, tmp_path
):
    trees = standins.write(tmp_path / "a.mrg", f"{JAM}\n{LONG}\n" * 3)
    run("convert", str(trees), "-o", str(tmp_path / "a.html"))
    page.goto((tmp_path / "a.html").as_uri())
    svg = page.locator("svg").last
    assert svg.bounding_box()["width"] < page.viewport_size["width"]
    page.get_by_label("Full size").last.check()
    assert svg.bounding_box()["width"] > page.viewport_size["width"]
    pages = pypdfium2.PdfDocument(page.pdf(prefer_css_page_size=True))
    texts = [it.get_textpage().get_text_bounded() for it in pages]
    counts = [[len(re.findall(word, it)) for word in ("yellow0", "kite29")] for it in texts]
    assert all(first == last and first % 2 == 0 for first, last in counts)  # the text and the tree
    assert sum(first for first, _ in counts) == 6
