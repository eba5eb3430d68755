"""Finding things on the page of `damzero serve`, and doing what a person does there."""

import random

from playwright.sync_api import expect


def square(page, name):
    return page.locator(f'.square[data-name="{name}"]')


def named(page, kind):
    return sorted(page.locator(f".square.{kind}").evaluate_all("all => all.map(one => one.dataset.name)"))


def moves(page):
    return page.locator("#moves button")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def choose(page, label, *value, **option):
    """Picks from a menu, and waits until the board shows the outcome."""
    page.get_by_label(label).select_option(*value, **option)
    expect(page.locator("#board")).to_have_attribute("aria-busy", "false")


def click_moves(page, *texts):
    for text in texts:
        start, end = text.split("-")
        square(page, start).and_(page.locator(".movable")).click()
        square(page, end).click()


def play_both_sides(page, *texts):
    choose(page, "You play", "both")
    click_moves(page, *texts)
    expect(moves(page)).to_have_text(list(texts))


def move_piece(page, name, pick=min):
    """Clicks a piece, and then one square after another of those on offer."""
    square(page, name).and_(page.locator(".movable")).click()
    while hops := named(page, "hop"):
        square(page, pick(hops)).click()


def play_to_the_end(page):
    chooser = random.Random(1)
    while True:
        page.locator(".square.movable, #status.over").first.wait_for()
        if not (pieces := named(page, "movable")):
            break
        move_piece(page, chooser.choice(pieces), chooser.choice)


def paste(page, text):
    button(page, "Load or save").click()
    page.get_by_label("Paste a FEN or PDN").fill(text)
    button(page, "Load").click()


def upload(page, content):
    button(page, "Load or save").click()
    expect(page.locator("#files")).to_be_visible()
    page.locator("#file").set_input_files({"name": "games.pdn", "mimeType": "text/plain", "buffer": content})


def restore(page, words):
    page.get_by_role("button", name="Restore").click()
    page.locator("#shelved").get_by_role("button", name=words).click()
