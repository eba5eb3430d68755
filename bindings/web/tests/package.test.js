// The packed package, as a program that has installed it sees it. tests/clients/test_web.py sets up the folder.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";

import { loadBot } from "damzero";

const native = (...words) => execFileSync(process.env.DAMZERO, words.map(String), { encoding: "utf8" });

function exported(player, variant) {
  native("export", player, "--variant", variant, "--out", `${variant}.bot`);
  return loadBot(`${variant}.bot`);
}

const bot = await exported("builtin", "international");

test("a capture is described, and ends the game", () => {
  const game = bot.newGame("W:W32:B28,K19");
  assert.deepEqual([game.turn, game.pieces[18], game.result], ["white", { side: "black", king: true }, null]);
  const { text, routes, victims, path, captured } = game.play("32", "14");
  assert.deepEqual([text, routes, victims], ["32x14", [[22, 13]], [18, 27]]);
  assert.deepEqual([path, captured, game.pieceAt("14").side], [["32", "23", "14"], ["19", "28"], "white"]);
  assert.deepEqual([game.result.winner, game.legalMoves, game.fen], ["white", [], "B:W14:B"]);
  assert.throws(() => bot.thinkSync(game), /the game is over/);
  assert.throws(() => game.play("14-10"), /the game is over/);
});

test("a game is saved, restored and copied, also behind a proxy such as Vue's", async () => {
  const wrap = (it) =>
    typeof it === "object" && Object.isExtensible(it)
      ? new Proxy(it, { get: (...all) => wrap(Reflect.get(...all)) })
      : it;
  const game = wrap(bot.newGame());
  game.play(await wrap(bot).think(game, { level: 2 }));
  const [copy, restored] = [game.copy(), wrap(bot).newGame(JSON.parse(JSON.stringify(game)))];
  const { text } = game.undo();
  assert.deepEqual(
    [game, copy, restored].map(({ history }) => history[0]?.text),
    [undefined, text, text],
  );
});

test("it searches exactly as the native program does, on every board and network", async () => {
  const stored = process.env.STORED_BOTS.split(",").map((file) => [file, undefined]);
  const builtIn = ["international", "russian", "english", "canadian", "frisian", "suicide"].map((name) => [
    "builtin",
    name,
  ]);
  for (const [player, variant] of [...builtIn, ...stored]) {
    const own = await (variant ? exported(player, variant) : loadBot(player));
    const game = own.newGame();
    while (!game.result && game.history.length < 200) {
      const search = game.history.length % 2 ? "alphabeta" : "mcts";
      if (game.history.length % 9 === 0 && game.legalMoves.length > 1) {
        writeFileSync("game.fen", [game.startFen, ...game.history.map(({ move }) => move)].join(" "));
        const name = `${variant ? `${variant}.bot` : player},search=${search},endgames=0`;
        const report = JSON.parse(native("analyze", "game.fen", "--bot", name, "--sims", 1500, "--json"));
        const { move, line, evaluations } = own.thinkSync(game, { simulations: 1500, search, variety: 0 });
        assert.deepEqual([move, line, evaluations], [report.lines[0].move, report.lines[0].line, report.evaluations]);
      }
      game.play(own.thinkSync(game, { level: 4, seed: 1 }));
    }
  }
});

test("a thread gives the same answer, and a seed repeats a level", async () => {
  const game = bot.newGame();
  const options = [
    { simulations: 3000, seed: 4 },
    { elo: 300, seed: 5 },
    { level: 1, seed: 6 },
  ];
  assert.deepEqual(
    await Promise.all(options.map((one) => bot.think(game, one))),
    options.map((one) => bot.thinkSync(game, one)),
  );
  const firstMoves = (own, options) => new Set(Array.from({ length: 40 }, () => own.thinkSync(game, options).move));
  assert.equal(firstMoves(await exported("builtin,variety=0", "international"), { simulations: 2000 }).size, 1);
  assert.ok(firstMoves(bot, { simulations: 2000 }).size > 1);
  const english = await exported("builtin", "english");
  const opening = (_, seed) => {
    const own = english.newGame();
    for (let ply = 0; ply < 12; ply++)
      own.play(english.thinkSync(own, { simulations: 4000, ...(ply % 2 ? { variety: 0 } : { seed }) }));
    return own.fen;
  };
  assert.ok(new Set(Array.from({ length: 12 }, opening)).size > 2);
  assert.equal(bot.thinkSync(game, { simulations: 0 }).evaluations, 1);
  assert.ok(firstMoves(bot, { elo: bot.levelElos[0] }).size > 3);
  const weak = await exported("builtin,level=1", "international");
  assert.ok(firstMoves(weak, {}).size > 3);
  assert.equal(weak.thinkSync(game, { level: 10, simulations: 50 }).simulations, 50);
});

test("a search that would never end is limited by time, or stopped", async () => {
  const game = bot.newGame();
  const endless = { simulations: 1e9 };
  const stopping = new AbortController();
  const thoughts = [
    bot.thinkSync(game, { timeMs: 0 }),
    await bot.think(game, { ...endless, timeMs: 80 }),
    bot.thinkSync(game, { ...endless, onProgress: () => game.legalMoves.length < bot.newGame().legalMoves.length }),
    await bot.think(game, { ...endless, onProgress: () => false }),
    await bot.think(game, { ...endless, signal: stopping.signal, onProgress: () => stopping.abort() }),
    await bot.think(game, { ...endless, signal: stopping.signal }),
  ];
  for (const thought of thoughts) assert.ok(game.legalMoves.some(({ move }) => move === thought.move));
  assert.ok(thoughts[4].simulations > 1 && thoughts[5].simulations === 1);
  const onProgress = () => assert.fail("from the callback");
  assert.throws(() => bot.thinkSync(game, { ...endless, onProgress }), /from the callback/);
  await assert.rejects(bot.think(game, { ...endless, onProgress }), /from the callback/);
  assert.equal((await bot.think(game, { simulations: 9 })).simulations, 9);
});

test("bad input is explained, and changes nothing", async () => {
  const bytes = readFileSync("international.bot");
  await assert.rejects(loadBot(bytes.subarray(0, 5000)), /damaged/);
  await assert.rejects(loadBot("package.json"), /package.json.*not a damzero bot/);
  await assert.rejects(loadBot("missing.bot"), /missing.bot/);
  await assert.rejects(loadBot(process.env.RESNET), /resnet/);
  await assert.rejects(loadBot(7), TypeError);
  assert.throws(() => bot.newGame("W:W51:B1"), /51/);
  const game = bot.newGame();
  assert.throws(() => game.play("32-23"), /32-28/);
  assert.throws(() => game.play(32, 28), /32 is no square: use its name/);
  const refusals = [
    [{ sims: 5 }, /no option sims/],
    [{ simulations: 2e9 }, /simulations/],
    [{ timeMs: NaN }, /timeMs is NaN/],
    [{ level: 11 }, /1 \(beginner\)/],
    [{ elo: 9000 }, /for this bot/],
    [{ elo: 0, level: 1 }, /only one/],
    [{ search: "best" }, /mcts/],
    [{ level: "3" }, /the string "3"/],
    [{ signal: new AbortController() }, /AbortController's signal/],
    [200, /timeMs: 200/],
  ];
  for (const [options, message] of refusals) await assert.rejects(bot.think(game, options), message);
  const other = await loadBot(import.meta.resolve("./russian.bot"));
  assert.throws(() => other.thinkSync(game), /this bot plays russian/);
  assert.throws(() => other.newGame(game.toJSON()), /this bot plays russian/);
  assert.deepEqual([game.history, game.undo(), game.legalMoves.length], [[], undefined, 9]);
});
