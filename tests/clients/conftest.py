"""Fixtures that run the binary, and open its page in the Chromium and the Firefox that are on PATH."""

import contextlib
import functools
import os
import shutil
import subprocess
import time

import pytest
from page_actions import button
from playwright.sync_api import expect, sync_playwright
from programs import run

PROGRAMS = {"chromium": ["chromium", "chromium-browser"], "firefox": ["firefox-esr", "firefox"]}
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# This channel drives an ordinary Firefox, where the default needs Playwright's own build.
LAUNCH_OPTIONS = {"chromium": {"args": FLAGS}, "firefox": {"channel": "moz-firefox"}}
PATIENCE_SECONDS = 60

expect.set_options(timeout=1000 * PATIENCE_SECONDS)


@pytest.fixture(scope="session")
def binary():
    return os.path.abspath(os.environ["DAMZERO"])


@pytest.fixture
def damzero(binary, tmp_path):
    """Runs the binary in the test's own directory and returns its stdout."""
    return functools.partial(run, tmp_path, binary)


@pytest.fixture(scope="session")
def url(binary, tmp_path_factory):
    folder = tmp_path_factory.mktemp("serve")
    for command in ["train smoke --out run", "export run --out moved.bot"]:
        run(folder, binary, *command.split())
    command = [binary, "serve", "moved.bot", "run", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.terminate()


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="session", params=PROGRAMS)
def browser(request, downloads):
    name = request.param
    path = next(filter(None, map(shutil.which, PROGRAMS[name])), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on PATH")
    with sync_playwright() as playwright:
        launched = playwright[name].launch(executable_path=path, downloads_path=downloads, **LAUNCH_OPTIONS[name])
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens a page, and afterwards checks that it threw nothing, broke no policy and asked no other server."""
    faults, pages = [], []

    def opened(url, is_animated=False, **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.set_default_timeout(1000 * PATIENCE_SECONDS)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security-Policy" in line.text.replace(" ", "-") and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith((url, "blob:")) or faults.append(request.url))
        if not is_animated:
            # Playwright cannot make Firefox ask for reduced motion.
            page.add_init_script("window.matchMedia = () => ({ matches: true })")
        page.goto(url)
        expect(page.locator("#status")).to_have_text("Your move.")
        return page

    yield opened
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture
def open_page(visit, url):
    def opened(**options):
        page = visit(url, **options)
        page.locator("#effort").select_option("Off")
        page.locator("#level").select_option("2")
        return page

    return opened


@pytest.fixture
def page(open_page):
    return open_page()


@pytest.fixture
def save(downloads):
    """Saves "PDN" or "FEN", and returns the file's text. It watches the folder, as Firefox reports no download."""

    def saved(page, kind):
        before = set(downloads.iterdir())
        button(page, "Load or save").click()
        button(page, f"Save {kind}").click()
        button(page, "Close").click()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            for path in set(downloads.iterdir()) - before:
                is_temporary = path.name.startswith(".") or path.suffix in (".part", ".crdownload")
                # Firefox replaces an empty file with the finished one.
                with contextlib.suppress(FileNotFoundError):
                    if not is_temporary and (text := path.read_text("utf-8")).endswith("\n"):
                        return text
            page.wait_for_timeout(50)
        pytest.fail(f"no {kind} file was saved")

    return saved
