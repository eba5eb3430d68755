"""The packed npm package in Node and in browsers, and an exported site."""

import functools
import gzip
import http.server
import json
import os
import re
import shutil
import threading
from pathlib import Path

import pytest
from page_actions import button, choose, moves, play_both_sides, play_to_the_end, upload
from playwright.sync_api import expect
from programs import run

CHECKOUT = Path(__file__).parents[2]
PACKAGE = CHECKOUT / "bindings/web"
TOOLS = CHECKOUT / "node_modules/.bin"


@pytest.fixture(scope="module")
def project(binary, tmp_path_factory):
    """A folder with the package installed, and a site in a subfolder."""
    folder = tmp_path_factory.mktemp("web")
    (folder / "package.json").write_text('{"type": "module"}')
    packed = run(folder, "npm", "pack", "--silent", PACKAGE).strip()
    run(folder, "npm", "install", "--offline", "--no-audit", "--no-fund", packed)
    (folder / "my games").mkdir()
    run(folder, binary, *["export", "builtin,elo=-400", "--variant", "russian", "--format", "web"], "--out=my games/a")
    return folder


class PlainHost(http.server.SimpleHTTPRequestHandler):
    """It does not know WebAssembly's media type. Like IIS, it serves a rare kind of file only if web.config names it."""

    def do_GET(self):
        file = Path(self.translate_path(self.path))
        config = file.with_name("web.config")
        named = config.exists() and f'<mimeMap fileExtension="{file.suffix}"' in config.read_text()
        is_known = file.suffix in ["", ".html", ".css", ".js", ".svg"] or "node_modules" in file.parts
        return super().do_GET() if is_known or named else self.send_error(404)

    def guess_type(self, path):
        return "application/octet-stream" if path.endswith(".wasm") else super().guess_type(path)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def host(project):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(PlainHost, directory=project)) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def site(visit, host):
    return visit(host + "my%20games/a/")


def test_the_package_works_in_node_and_is_typed(project, binary):
    for name in ["package.test.js", "typed.mts"]:
        shutil.copy(PACKAGE / "tests" / name, project)
    formats = CHECKOUT / "tests/formats"
    stored = [
        "1/run/checkpoints/000002.safetensors",
        "2/mirrored.safetensors",
        "2/pupil/checkpoints/000001.safetensors",
    ]
    files = {
        "STORED_BOTS": ",".join(str(formats / name) for name in stored),
        "RESNET": formats / "1/resnet.safetensors",
    }
    report = run(project, "node", "--test-reporter=tap", "package.test.js", DAMZERO=binary, **files)
    assert "# pass 6" in report
    run(project, TOOLS / "tsc", "--noEmit", "--strict", "--module", "nodenext", "--target", "es2023", "typed.mts")


@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_what_the_manual_says_of_programs_pages_and_files_holds(project, browser, host):
    manual = (PACKAGE / "README.md").read_text()
    (project / "app.js").write_text(re.search(r"```js\n(.*?)```", manual, re.DOTALL)[1])
    shutil.copy(CHECKOUT / "models/bots/international.safetensors", project / "my-bot.safetensors")
    run(project, "sh", "-c", re.search(r"\n(esbuild .*)", manual)[1], PATH=f"{TOOLS}:{os.environ['PATH']}")
    for program in ["app.js", "dist/app.js"]:
        assert re.fullmatch(r"\d+-\d+\n", run(project, "node", program))
    shutil.copy(project / "my games/a/web.config", project)
    (project / "board.html").write_text(re.search(r"```html\n(.*?)```", manual, re.DOTALL)[1])
    with browser.new_page() as page:
        page.goto(host + "board.html")
        for index in [31, 27]:
            page.get_by_role("button").nth(index).click()
        expect(page.locator("#news")).to_have_text(re.compile(r"\d+-\d+"))
        page.goto((project / "my games/a/index.html").as_uri())
        expect(page.locator("#status")).to_contain_text("Opened as a file")


def test_the_engine_is_small(project):
    files = list((project / "node_modules/damzero/src").iterdir())
    assert 100_000 < sum(len(gzip.compress(path.read_bytes())) for path in files) < 450_000


def test_the_package_works_in_a_page_and_in_a_worker(browser, host, project, damzero):
    (project / "index.html").write_text("<!doctype html>")
    (project / "search.js").write_text("""
        import { loadBot } from "./node_modules/damzero/src/index.js";
        export async function search() {
          const bot = await loadBot("my games/a/bot.safetensors");
          const [game, options] = [bot.newGame(), { level: 10, simulations: 5000, variety: 0 }];
          const stopped = await bot.think(game, { level: 10, simulations: 1e9, signal: AbortSignal.timeout(300) });
          game.play(stopped);
          game.undo();
          return [bot.thinkSync(game, options), await bot.think(game, options)];
        }""")
    (project / "thread.js").write_text('import { search } from "./search.js"; search().then(postMessage, postMessage);')
    page = browser.new_page()
    page.goto(host)
    thoughts = page.evaluate("import('/search.js').then(({ search }) => search())")
    thoughts += page.evaluate("""new Promise((done, fail) =>
        Object.assign(new Worker("thread.js", { type: "module" }), { onmessage: ({ data }) => done(data), onerror: fail }))""")
    page.close()
    report = json.loads(damzero("analyze", "--variant", "russian", "--sims", 5000, "--json"))
    expected = (report["lines"][0]["line"], report["evaluations"])
    assert [(thought["line"], thought["evaluations"]) for thought in thoughts] == [expected] * 4


@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_a_whole_game_on_a_site_at_its_own_level(site, save, damzero, tmp_path):
    expect(site.locator("#level option:checked")).to_have_text("-400 Elo")
    expect(site.locator("#variant option")).to_have_text(["Russian"])
    site.locator("#effort").select_option("Off")
    play_to_the_end(site)
    pdn = save(site, "PDN")
    assert '[Black "damzero at -400 Elo"]' in pdn and '[Result "*"]' not in pdn
    (tmp_path / "game.pdn").write_text(pdn)
    replayed = json.loads(damzero("analyze", "--pdn", "game.pdn", "--sims", 1, "--json"))
    assert len(replayed["moves"]) == moves(site).count() > 10
    played = " ".join(ply["move"] for ply in replayed["moves"])
    end = json.loads(damzero("moves", "--variant", "russian", stdin=f"W:W21-32:B1-12 {played}"))
    assert site.locator("#status").inner_text()[0] == end["result"][0].upper()
    assert save(site, "FEN").strip() == end["fen"]


def test_a_site_analyses_replies_and_reads_files(site):
    expect(site.locator("#lines tr")).to_have_count(5)
    play_both_sides(site, "c3-d4")
    choose(site, "You play", "white")
    expect(moves(site)).to_have_count(2)
    site.reload()
    expect(moves(site)).to_have_count(2)
    upload(site, '[White "Иванов Сергей"]\n[GameType "25"]\n1. c3-b4 {Хороший ход} f6-g5 1-0\n'.encode("cp1251"))
    expect(site.locator("#players")).to_contain_text("Иванов Сергей")
    upload(site, b'[GameType "20"]\n1. 32-28 *\n\n' * 2)
    expect(site.locator("#file-problem")).to_contain_text("this page plays only russian")
    button(site, "Close").click()
    expect(moves(site)).to_have_text(["c3-b4", "f6-g5"])
