"""Playing on the page of `damzero serve`."""

import re

import pytest
from page_actions import button, choose, click_moves, move_piece, moves, named, paste, square
from playwright.sync_api import expect


def test_a_saved_game_names_the_rating_that_played_and_follows_the_board(page, save):
    page.locator("#bot").select_option("builtin")
    page.get_by_label("Level").select_option("-300 Elo")
    held = []
    page.route("**/api/move", lambda route: held.append(route))
    click_moves(page, "31-26")
    expect(button(page, "Hint")).to_be_disabled()
    button(page, "Load or save").click()
    expect(page.locator("#pdn")).to_have_value(re.compile(r"31-26 \*"))
    held[0].continue_()
    expect(page.locator("#pdn")).to_have_value(re.compile(r"31-26 \d+-\d+ \*"))
    button(page, "Close").click()
    # This bot is not calibrated.
    page.locator("#bot").select_option("moved.bot")
    expect(page.locator("#level option:checked")).to_have_text("10, full strength")
    assert '[White "Human"]\n[Black "builtin at -300 Elo"]' in save(page, "PDN")


def test_the_same_move_gets_the_same_reply(page):
    click_moves(page, "31-26")
    expect(moves(page)).to_have_count(2)
    for words in ["Step forward", "Your move."]:
        button(page, "Step back").click()
        expect(page.locator("#status")).to_contain_text(words)
    click_moves(page, "31-26")
    expect(moves(page).last).to_have_attribute("aria-current", "true")
    expect(page.locator("#open-shelf")).to_have_text("Restore")


def test_the_chart_shows_a_shot_and_leads_to_its_move(page):
    page.locator("#bot").select_option("builtin")
    page.get_by_label("Analysis effort").select_option("Quick")
    paste(page, "1. 32-28 18-23 2. 37-32 23-29 3. 34x23 17-22 *")
    # White's score is about a half up to 37-32, and far less from then on. The chart counts from the top.
    expect(page.locator("#scores")).to_have_attribute(
        "points", re.compile(r"0,1( \S+,0\.[45]\d*){3}( \S+,0\.[7-9]\d*){4} 1,1")
    )
    page.locator("#chart").click()
    expect(page.locator("#moves [aria-current=true]")).to_have_text("37-32")


def test_every_rule_set_plays(page):
    # Three-move is twelfth in the menu. Its ballot and the reply to it make four plies.
    for variant in reversed(range(18)):
        choose(page, "Rules", index=variant)
        expect(moves(page)).to_have_count(4 if variant == 11 else 0)
        move_piece(page, named(page, "movable")[0])
        expect(moves(page)).to_have_count(6 if variant == 11 else 2)


def test_a_frisian_capture_goes_along_a_row_and_a_column(page, save):
    choose(page, "Rules", index=12)
    choose(page, "You play", "both")
    paste(page, "W:W28,K48:B16,27,5:+0+348")
    move_piece(page, 28)
    expect(moves(page)).to_have_text(["28x6"])
    assert save(page, "FEN").strip() == "B:W6,K48:B5"


def test_drag_undo_and_reload(open_page):
    page = open_page(is_animated=True)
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
    choose(page, "You play", "both")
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


def test_captures_hop_by_hop_or_by_their_ends(open_page):
    page = open_page(is_animated=True)
    # 27x18x11 and 27x20x11 take different men.
    paste(page, '[GameType "21"]\n[FEN "W:W27:B1,15,16,23,24"]\n*')
    expect(page.locator("#status")).to_have_text("White must capture.")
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


# Playwright cannot tap in Firefox.
@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_touch_at_phone_width(open_page):
    page = open_page(viewport={"width": 340, "height": 700}, has_touch=True, is_mobile=True)
    choose(page, "Rules", "Canadian")
    expect(page.locator(".piece")).to_have_count(60)
    square(page, 43).tap()
    square(page, 37).tap()
    expect(moves(page)).to_have_text(["43-37", re.compile(".")])
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_analysis_of_a_checkpoint(page):
    page.get_by_role("combobox", name="Bot", exact=True).select_option("run")
    page.get_by_label("Checkpoint").select_option("Generation 1")
    # The page's own call is watched, because Playwright is not shown the bodies of Firefox's requests.
    page.evaluate("""() => {
        const plain = fetch;
        window.fetch = async (path, options) => {
            const response = await plain(path, options);
            if (path === "/api/analysis") window.seen = [JSON.parse(options.body), await response.clone().json()];
            return response;
        };
    }""")
    page.get_by_label("Analysis effort").select_option("Quick")
    asked, report = page.wait_for_function("() => window.seen").json_value()
    assert asked["bot"] == {"index": 1, "generation": 1}
    best, row = report["lines"][0], page.locator("#lines tr").first
    expect(row.locator(".network")).to_have_text(f"{int(100 * best['policy'] + 0.5)}%")
    expect(row.locator(".search")).to_have_text(f"{int(100 * (best['visits'] / 2000) + 0.5)}%")
    row.get_by_role("button").click()
    expect(moves(page).first).to_have_text(best["move"])


def test_the_bot_that_was_chosen_returns_with_its_rules(page):
    bot = page.locator("#bot option:checked")
    for chosen in ["moved.bot", "run"]:
        if chosen == "run":
            page.locator("#bot").select_option("run")
            page.get_by_label("Checkpoint").select_option("Generation 1")
            for other in ["builtin", "run"]:
                page.locator("#bot").select_option(other)
        for rules, expected in [("Russian", "builtin"), ("International", chosen)]:
            choose(page, "Rules", rules)
            expect(bot).to_have_text(expected)
    page.reload()
    expect(bot).to_have_text("run")
    expect(page.get_by_label("Checkpoint")).to_have_value("1")
    expect(page.get_by_label("Level")).to_have_value("2")


def test_the_board_and_the_moves_fit_the_window(page):
    paste(page, '[White "A"]\n[Black "B"]\n{A comment.} 1. 32-28 19-23 2. 28x19 14x23 3. 37-32 10-14 4. 41-37 5-10 *')
    expect(moves(page)).to_have_count(8)
    for width, height in [(340, 700), (667, 375), (844, 390), (800, 600), (1024, 768), (1366, 650), (1920, 1000)]:
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function(f"() => innerWidth === {width} && innerHeight === {height}")
        page.evaluate("scrollTo(0, 0)")
        boxes = {name: page.locator(f"#{name}").bounding_box() for name in ["board", "status", "undo", "moves"]}
        in_view = ["board", "status", "undo"] + ["moves"] * (width > 1100)
        for name in in_view:
            assert boxes[name]["y"] >= 0 and boxes[name]["y"] + boxes[name]["height"] <= height, (name, width)
        assert boxes["board"]["width"] > 300 and boxes["moves"]["height"] > 90, width
        assert page.evaluate("document.documentElement.scrollWidth") <= width
