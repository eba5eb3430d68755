"""No key, button or failed request on the page of `damzero serve` loses a game."""

import re

import pytest
from page_actions import button, click_moves, moves, paste, play_both_sides, restore, square, upload
from playwright.sync_api import expect

OPENING = ["32-28", "17-21", "37-32"]
ANY = re.compile(".")


def fail_requests(page, path):
    page.route(f"**/api/{path}", lambda route: route.abort())


def try_again(page):
    expect(page.locator("#problem")).to_contain_text("does not answer")
    page.unroute_all()
    button(page, "Try again").click()


def test_the_stepping_keys_never_change_a_menu(page):
    rules, side = page.get_by_label("Rules"), page.get_by_label("You play")
    rules.focus()
    play_both_sides(page, *OPENING)
    expect(rules).not_to_be_focused()
    for menu, key, current in [(rules, "ArrowLeft", 1), (side, "ArrowLeft", 0), (rules, "End", 2)]:
        menu.press(key)
        expect(moves(page).nth(current)).to_have_attribute("aria-current", "true")
        expect(rules).to_have_value("0")
        expect(side).to_have_value("both")
    rules.press("ArrowDown")
    expect(moves(page)).to_have_count(0)
    expect(rules).to_have_value("1")
    expect(rules).to_be_focused()


def test_every_replaced_game_can_be_restored_after_a_reload(page):
    def try_another_move():
        moves(page).first.click()
        expect(moves(page).first).to_have_attribute("aria-current", "true")
        click_moves(page, "19-23")

    play_both_sides(page, *OPENING)
    for cause, replace, plies in [
        ("New game", lambda: button(page, "New game").click(), 0),
        ("a change of rules", lambda: page.get_by_label("Rules").select_option("Russian"), 0),
        ("loading another game", lambda: paste(page, "1. 31-26 *"), 1),
        ("Undo", lambda: button(page, "Undo").click(), 2),
        ("another move", try_another_move, 2),
    ]:
        replace()
        expect(moves(page)).to_have_count(plies)
        page.reload()
        expect(moves(page)).to_have_count(plies)
        restore(page, f"International, 3 plies, to 2. 37-32 Before {cause}")
        expect(moves(page)).to_have_text(OPENING)
        expect(page.get_by_label("Rules")).to_have_value("0")
    restore(page, "2 plies, to 1… 19-23 Before restoring another game")
    expect(moves(page)).to_have_text(["32-28", "19-23"])


def test_leafing_through_a_file_does_not_push_out_a_played_game(page):
    play_both_sides(page, *OPENING)
    upload(page, "".join(f'[Event "{index}"]\n1. 31-26 *\n\n' for index in range(53)).encode())
    expect(page.locator("#players")).to_have_text("0")
    page.locator("#games").evaluate("""menu => {
        for (let index = 1; index < menu.length; index++) {
            menu.value = index;
            menu.dispatchEvent(new Event("change"));
        }
    }""")
    expect(page.locator("#players")).to_have_text("52")
    expect(page.locator("#open-shelf")).to_have_text("Restore (50)")
    restore(page, "3 plies")
    expect(moves(page)).to_have_text(OPENING)


@pytest.mark.parametrize("moment", ["request", "slide"])
def test_undo_straight_after_a_move_takes_back_only_that_move(open_page, moment):
    page = open_page(is_animated=True)
    click_moves(page, "31-26")
    expect(moves(page)).to_have_count(2)
    # The bot is kept thinking, so the outcome does not depend on its speed.
    page.route("**/api/move", lambda route: None)
    if moment == "slide":
        page.evaluate("() => { Element.prototype.animate = () => ({ finished: new Promise(() => {}) }) }")
    move = page.evaluate(
        """(isAtOnce) => {
        const press = (selector) => document.querySelector(selector).click();
        press(".square.movable");
        const start = document.querySelector(".square.path").dataset.name;
        while (document.querySelector(".square.hop")) press(".square.hop");
        if (isAtOnce) press("#undo");
        return start;
    }""",
        moment == "request",
    )
    if moment == "slide":
        page.wait_for_timeout(100)
        button(page, "Undo").click()
    expect(page.locator("#open-shelf")).to_have_text("Restore (1)")
    expect(moves(page)).to_have_text(["31-26", ANY])
    expect(square(page, move)).to_have_accessible_name(f"{move}, white man, can move")


def test_a_failed_move_can_be_tried_again(page):
    fail_requests(page, "game")
    click_moves(page, "32-28")
    expect(page.locator("#problem")).to_contain_text("does not answer")
    expect(square(page, 32)).to_have_accessible_name("32, white man, can move")
    page.unroute_all()
    fail_requests(page, "move")
    button(page, "Try again").click()
    expect(page.locator("#status")).to_have_text("Black could not move.")
    try_again(page)
    expect(moves(page)).to_have_text(["32-28", ANY])
    expect(page.locator("#trouble")).to_be_hidden()


def test_failed_requests_leave_the_menus_and_the_analysis_true(page):
    fail_requests(page, "new")
    page.get_by_label("Rules").select_option("Russian")
    expect(page.get_by_label("Rules")).to_have_value("0")
    try_again(page)
    expect(page.locator(".piece")).to_have_count(24)
    fail_requests(page, "analysis")
    page.get_by_label("Analysis effort").select_option("Quick")
    expect(page.locator("#chances")).to_have_text("The analysis failed.")
    try_again(page)
    expect(page.locator("#lines tr")).not_to_have_count(0)


def test_a_failed_request_during_a_reload_keeps_the_game(page):
    play_both_sides(page, *OPENING)
    for path in ["setup", "game"]:
        fail_requests(page, path)
        # The second reload would find the game gone if the first had stored another.
        for _ in range(2):
            page.reload()
            expect(button(page, "Try again")).to_be_visible()
        try_again(page)
        expect(moves(page)).to_have_text(OPENING)


def test_a_full_storage_is_reported_and_the_game_goes_on(page):
    play_both_sides(page, *OPENING)
    expect(page.locator("#storage-problem")).to_be_hidden()
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    button(page, "New game").click()
    expect(page.locator("#storage-problem")).to_be_visible()
    restore(page, "3 plies")
    expect(moves(page)).to_have_text(OPENING)
