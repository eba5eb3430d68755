"""The page of `damzero serve`, in the Chromium that is on PATH."""

import json
import pathlib
import random
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# 27x18x11 and 27x20x11 take different men.
TWO_ROUTES = "W:W27:B1,15,16,23,24"
MARKUP = "<img src=x onerror=alert(1)>"

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def url(binary, tmp_path_factory):
    folder = tmp_path_factory.mktemp("serve")
    for command in ["train smoke --out run", "export run --out moved.bot"]:
        subprocess.run([binary, *command.split()], cwd=folder, check=True, capture_output=True)
    command = [binary, "serve", "moved.bot", "run", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.terminate()


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "install Chromium, and put it on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def open_page(browser, url):
    """Opens the page, and afterwards checks that it threw nothing, broke no policy and asked no other server."""
    faults, pages = [], []

    def opened(**options):
        page = browser.new_page(**options)
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith((url, "blob:")) or faults.append(request.url))
        page.goto(url)
        expect(page.locator("#status")).to_have_text("Your move.")
        page.get_by_label("Analysis effort").select_option("Off")
        page.get_by_label("Level").select_option("2")
        pages.append(page)
        return page

    yield opened
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture
def page(open_page):
    return open_page()


def square(page, name):
    return page.locator(f'.square[data-name="{name}"]')


def named(page, kind):
    return sorted(page.locator(f".square.{kind}").evaluate_all("all => all.map(one => one.dataset.name)"))


def moves(page):
    return page.locator("#moves button")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def paste(page, text):
    button(page, "Load or save").click()
    page.get_by_label("Paste a FEN or PDN").fill(text)
    button(page, "Load").click()


def set_up_two_routes(page):
    paste(page, f'[GameType "21"]\n[FEN "{TWO_ROUTES}"]\n*')
    expect(page.locator("#status")).to_have_text("White must capture.")


def save(page, name):
    button(page, "Load or save").click()
    with page.expect_download() as download:
        button(page, name).click()
    button(page, "Close").click()
    return pathlib.Path(download.value.path())


def test_a_whole_game_against_an_exported_bot(open_page, damzero):
    page, chooser = open_page(reduced_motion="reduce"), random.Random(1)
    while True:
        page.locator(".square.movable, #status.over").first.wait_for()
        if not (pieces := named(page, "movable")):
            break
        square(page, chooser.choice(pieces)).click()
        while hops := named(page, "hop"):
            square(page, chooser.choice(hops)).click()
    pdn = save(page, "Save PDN")
    assert '[Black "moved.bot at level 2"]' in pdn.read_text() and '[Result "*"]' not in pdn.read_text()
    replayed = json.loads(damzero("analyze", "--pdn", pdn, "--sims", 1, "--json"))
    assert len(replayed["moves"]) == moves(page).count() > 10
    end = json.loads(damzero("moves", stdin="W:W31-50:B1-20 " + " ".join(ply["move"] for ply in replayed["moves"])))
    assert page.locator("#status").inner_text()[0] == end["result"][0].upper()
    assert save(page, "Save FEN").read_text().strip() == end["fen"]


def test_every_rule_set_plays(page):
    # Three-move is last in the menu. Its ballot and the reply to it make four plies.
    for variant in reversed(range(12)):
        page.get_by_label("Rules").select_option(index=variant)
        expect(moves(page)).to_have_count(4 if variant == 11 else 0)
        square(page, named(page, "movable")[0]).click()
        while hops := named(page, "hop"):
            square(page, hops[0]).click()
        expect(moves(page)).to_have_count(6 if variant == 11 else 2)


def test_drag_undo_and_reload(page):
    square(page, 32).drag_to(square(page, 23))
    assert named(page, "hop") == ["27", "28"]
    square(page, 32).drag_to(square(page, 28))
    expect(moves(page)).to_have_count(2)
    page.reload()
    expect(moves(page)).to_have_text(["32-28", re.compile(".")])
    button(page, "Undo").click()
    expect(moves(page)).to_have_count(0)
    expect(square(page, 32)).to_have_accessible_name("32, white man, can move")


def test_keyboard_and_typed_moves(page):
    page.get_by_label("You play").select_option("both")
    square(page, 32).focus()
    for key in ["Enter", "ArrowUp", "Enter"]:
        page.keyboard.press(key)
    expect(moves(page)).to_have_text(["32-27"])
    for text, shown, words in [("19-25", "#problem", "not a legal move"), ("19-23", "#status", "played 19-23")]:
        page.get_by_label("Type a move").fill(text)
        page.keyboard.press("Enter")
        expect(page.locator(shown)).to_contain_text(words)
    button(page, "Flip").focus()
    page.keyboard.press("ArrowLeft")
    expect(square(page, 23)).to_have_accessible_name("23, empty")


def test_captures_hop_by_hop_or_by_their_ends(page):
    set_up_two_routes(page)
    square(page, 27).click()
    assert (named(page, "hop"), named(page, "end")) == (["18", "20"], ["11"])
    square(page, 20).click()
    assert (named(page, "hop"), page.locator(".piece.taken").count()) == (["11"], 1)
    square(page, 11).click()
    expect(moves(page)).to_have_text(["27x20x11"])
    button(page, "Undo").click()
    expect(moves(page)).to_have_count(0)
    square(page, 27).click()
    square(page, 11).click()
    expect(page.locator("#choices button")).to_have_count(2)
    button(page, "Take 15, 23").click()
    expect(moves(page)).to_have_text(["27x18x11"])


def test_a_capture_that_ends_where_it_began(page):
    paste(page, "W:W38:B1,22,23,32,33")
    expect(page.locator("#status")).to_have_text("White must capture.")
    for name in [38, 27, 18, 29, 38]:
        square(page, name).click()
    expect(moves(page)).to_have_text(["38x38"])
    expect(page.locator(".piece")).to_have_count(2)


def test_touch_at_phone_width(open_page):
    page = open_page(viewport={"width": 340, "height": 700}, has_touch=True, is_mobile=True)
    page.get_by_label("Rules").select_option("Canadian")
    expect(page.locator(".piece")).to_have_count(60)
    square(page, 43).tap()
    square(page, 37).tap()
    expect(moves(page)).to_have_text(["43-37", re.compile(".")])
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_analysis_of_a_checkpoint(page):
    page.get_by_role("combobox", name="Bot", exact=True).select_option("run")
    page.get_by_label("Checkpoint").select_option("Generation 1")
    # By its request, as the answer to the page's first analysis may still be on its way.
    with page.expect_request("**/api/analysis") as request:
        page.get_by_label("Analysis effort").select_option("Quick")
    assert request.value.post_data_json["bot"] == {"index": 1, "generation": 1}
    best, row = request.value.response().json()["lines"][0], page.locator("#lines tr").first
    expect(row.locator(".network")).to_have_text(f"{int(100 * best['policy'] + 0.5)}%")
    expect(row.locator(".search")).to_have_text(f"{int(100 * (best['visits'] / 2000) + 0.5)}%")
    row.get_by_role("button").click()
    expect(moves(page).first).to_have_text(best["move"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
def test_a_file_of_games_stays_text(page, encoding):
    first = f'[White "Иванов Сергей {MARKUP}"]\n[GameType "25"]\n1. c3-d4! {{Хороший ход {MARKUP}}} f6-g5 1-0\n\n'
    text = first + '[GameType "20"]\n1. 32-23 *\n\n[GameType "21"]\n1. 11-15 *\n'
    button(page, "Load or save").click()
    upload = {"name": "games.pdn", "mimeType": "text/plain", "buffer": text.replace("\n", "\r\n").encode(encoding)}
    page.locator("#file").set_input_files(upload)
    expect(page.locator("#status")).to_have_text("White to move.")
    expect(page.locator("#players")).to_contain_text(f"Иванов Сергей {MARKUP}")
    button(page, "Step forward").click()
    expect(page.locator("#comment")).to_have_text(f"Хороший ход {MARKUP}")
    assert page.locator("aside img").count() == 0
    saved = " ".join(save(page, "Save PDN").read_text("utf-8").split())
    assert f"1. c3-d4! {{Хороший ход {MARKUP}}} f6-g5" in saved and '[Result "1-0"]' in saved
    page.get_by_label("Game of the file").select_option(index=1)
    expect(page.locator("#problem")).to_contain_text("game 2, line 6")
    page.get_by_label("Game of the file").select_option(index=2)
    expect(moves(page)).to_have_text(["11-15"])


def test_a_bad_fen_is_explained_and_the_game_stays(page):
    paste(page, "W:W99:B1")
    expect(page.locator("#file-problem")).to_contain_text('"99" is not a square')
    expect(page.locator(".piece")).to_have_count(40)
