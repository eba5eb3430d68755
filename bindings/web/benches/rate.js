// The module's rate of search beside the native program's: node bindings/web/benches/rate.js DAMZERO BOT_FILE...

import { execFileSync } from "node:child_process";

import { loadBot } from "../src/index.js";

const SIMULATIONS = 200_000;
const ROUNDS = 15;
const [program, ...files] = process.argv.slice(2);

/** @param {() => unknown} work */
function milliseconds(work) {
  const started = performance.now();
  work();
  return performance.now() - started;
}

for (const file of files) {
  const bot = await loadBot(file);
  const native = (/** @type {number} */ count) =>
    milliseconds(() => execFileSync(program, ["analyze", "--bot", `${file},level=10,sims=${count}`]));
  // The two take turns, since a machine's speed drifts. They do the same work, and the native start-up is left out.
  const ratios = Array.from({ length: ROUNDS }, () => {
    const own = milliseconds(() => bot.thinkSync(bot.newGame(), { level: 10, simulations: SIMULATIONS }));
    return (native(SIMULATIONS) - native(1)) / own;
  }).sort((a, b) => a - b);
  console.log(`| ${bot.rules.name} | ${ratios[ROUNDS >> 1].toFixed(2)} |`);
}
