"""Loading and saving games on the page of `damzero serve`."""

import pytest
from page_actions import button, click_moves, moves, paste, restore, square, upload
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"
THREE_GAMES = b"""[GameType "20"]\n1. 32-28 19-23 *

[GameType "20"]\n1. 32-23 *

[GameType "21"]\n1. 11-15 23-19 2. 8-11 *
"""
ANNOTATED = f"""[Event "Blitz"]
[Result "2-0"]
[Termination "Time forfeit"]
[PlyCount "4"]

1. 34-29 $14 {{Quiet}} (1. 32-28 {{{MARKUP}}} 19-23) 17-22 2. 32-28 $15 (2. 31-26) 11-17 2-0 {{flag fell}}
"""


def on_one_line(text):
    return " ".join(text.split())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
def test_a_file_of_games_stays_text(page, save, encoding):
    first = f'[White "Иванов Сергей {MARKUP}"]\n[GameType "25"]\n1. c3-d4! {{Хороший ход {MARKUP}}} f6-g5 1-0\n\n'
    text = first + '[GameType "21"]\n1. 11-15 *\n'
    upload(page, text.replace("\n", "\r\n").encode(encoding))
    expect(page.locator("#status")).to_have_text("White to move.")
    expect(page.locator("#players")).to_contain_text(f"Иванов Сергей {MARKUP}")
    button(page, "Step forward").click()
    expect(page.locator("#comment")).to_have_text(f"Хороший ход {MARKUP}")
    assert page.locator("aside img").count() == 0
    saved = on_one_line(save(page, "PDN"))
    assert f"1. c3-d4! {{Хороший ход {MARKUP}}} f6-g5" in saved and '[Result "1-0"]' in saved
    page.get_by_label("Game of the file").select_option(index=1)
    expect(moves(page)).to_have_text(["11-15"])


def test_a_bad_fen_is_explained_and_the_game_stays(open_page):
    page = open_page(viewport={"width": 667, "height": 375})
    paste(page, "W:W99:B1")
    expect(page.locator("#file-problem")).to_contain_text('"99" is not a square')
    expect(page.locator("#file-problem")).to_be_in_viewport(ratio=0.9)
    expect(page.locator(".piece")).to_have_count(40)


def test_a_faulty_game_shows_no_other_in_its_place(page):
    upload(page, THREE_GAMES)
    expect(moves(page)).to_have_count(2)
    page.get_by_label("Game of the file").select_option(index=1)
    for is_reloaded in [False, True]:
        if is_reloaded:
            page.reload()
        expect(page.locator("#problem")).to_contain_text("game 2, line 5")
        expect(page.locator(".piece, #moves button")).to_have_count(0)
        expect(page.get_by_label("Game of the file")).to_have_value("1")
    button(page, "Load or save").click()
    expect(page.locator("#files")).to_be_visible()
    expect(button(page, "Save PDN")).to_be_disabled()


def test_a_file_opens_at_its_first_sound_game_and_a_warning_is_no_error(page):
    upload(page, b'[Event "Faulty"]\n1. 32-23 *\n\n[Event "Empty"]\n\n[Event "Sound"]\n1. 32-28 *\n')
    expect(page.locator("#warnings")).to_contain_text("skipped tags")
    expect(moves(page)).to_have_text(["32-28"])
    expect(page.locator("#trouble")).to_be_hidden()


def test_a_reload_keeps_the_file_the_ply_and_the_flip(page):
    # The padding brings the file near the server's limit, and past what the storage would take uncompressed.
    upload(page, THREE_GAMES + b"\n{" + b"a long comment " * 270_000 + b"} 1. 31-26 *\n")
    games = page.get_by_label("Game of the file")
    expect(games).to_be_visible()
    games.select_option(index=2)
    expect(moves(page)).to_have_count(3)
    moves(page).nth(1).click()
    button(page, "Flip").click()
    expect(square(page, 1)).to_have_attribute("style", "--x: 1; --y: 0;")
    page.reload()
    expect(page.locator("#moves [aria-current=true]")).to_have_text("23-19")
    expect(square(page, 1)).to_have_attribute("style", "--x: 1; --y: 0;")
    expect(games).to_have_value("2")
    games.select_option(index=0)
    expect(moves(page)).to_have_text(["32-28", "19-23"])


def test_all_remarks_are_shown_and_saved_and_another_move_makes_the_rest_a_variation(page, save):
    paste(page, ANNOTATED)
    moves(page).first.click()
    for words in ["$14 Quiet", "32-28", MARKUP]:
        expect(page.locator("#comment")).to_contain_text(words)
    button(page, "Last position").click()
    expect(page.locator("#comment")).to_have_text("flag fell")
    page.reload()
    expect(page.locator("#comment")).to_have_text("flag fell")
    moves(page).nth(1).click()
    original = save(page, "PDN")
    for part in ["34-29 $14 {Quiet}", f"32-28 {{{MARKUP}}} 19-23", "$15 (2. 31-26)", "11-17 {flag fell}", "forfeit"]:
        assert part in on_one_line(original)
    click_moves(page, "40-34")
    expect(moves(page)).to_have_text(["34-29", "17-22", "40-34"])
    saved = on_one_line(save(page, "PDN"))
    for part in ['[Event "Blitz"]', '[Result "*"]', '[PlyCount "3"]', "$14", "19-23"]:
        assert part in saved
    assert "40-34 (2. 32-28 $15 11-17 {flag fell}) (2. 31-26)" in saved and "Termination" not in saved
    restore(page, "Before another move")
    expect(moves(page)).to_have_count(4)
    assert save(page, "PDN") == original
    click_moves(page, "40-34")
    button(page, "Undo").click()
    expect(moves(page)).to_have_count(4)
    assert save(page, "PDN") == original
