// The menus that choose the rules, the opponent and the effort of the analysis.

import * as api from "./api.js";
import { byId, capital, field, fillMenu } from "./dom.js";
import { recall, remember } from "./storage.js";

/** @import { BotChoice, Ratings, Setup, Strength } from "./api.js" */

const LEVELS = [", beginner", "", "", "", "", "", "", "", "", ", full strength"];
const RATING_STEP = 100;

/** @type {Record<string, string | undefined>} The bot last chosen for each rule set. */
let opponents = {};
/** @type {Record<string, string | undefined>} The checkpoint last chosen for each bot. */
let checkpoints = {};
/** The level last chosen, as "3" or "-400 Elo". */
let wantedLevel = "";
/** Settles once the menu of levels is that of the chosen bot. */
let levelsShown = Promise.resolve();

/**
 * @param {Setup} setup
 * @param {() => void} onChange Is called when the opponent or the effort changes.
 */
export function connectSettings(setup, onChange) {
  fillMenu(
    "variant",
    setup.variants.map(({ name }, index) => [index, capital(name)]),
  );
  const kept = recall("settings");
  opponents = kept?.opponents ?? {};
  checkpoints = kept?.checkpoints ?? {};
  wantedLevel = kept?.level ?? (setup.elo === null ? String(setup.level) : `${setup.elo} Elo`);
  if (kept) field("effort").value = kept.effort;

  for (const id of ["bot", "checkpoint", "level", "effort"]) {
    byId(id).addEventListener("change", () => {
      const { name } = setup.bots[chosenBot().index];
      opponents[field("variant").value] = name;
      if (id === "checkpoint") checkpoints[name] = field("checkpoint").value;
      if (id === "level") wantedLevel = field("level").value;
      if (id === "bot") showBot(setup);
      remember("settings", { opponents, checkpoints, level: wantedLevel, effort: field("effort").value });
      onChange();
    });
  }
}

/**
 * Chooses a rule set, and offers the bots that play it. The person's own bots come before the built-in one.
 * @param {Setup} setup
 * @param {number} variant
 */
export function showVariant(setup, variant) {
  field("variant").value = String(variant);
  const able = [...setup.bots.entries()].filter(([, bot]) => bot.variants.includes(variant));
  const known = able.find(([, bot]) => bot.name === opponents[variant]);
  fillMenu(
    "bot",
    able.map(([index, bot]) => [index, bot.name]),
    known?.[0],
  );
  showBot(setup);
}

/** @param {Setup} setup */
function showBot(setup) {
  const { name, generations } = setup.bots[chosenBot().index];
  fillMenu(
    "checkpoint",
    generations.toReversed().map((generation) => [generation, `Generation ${generation}`]),
    checkpoints[name],
  );
  byId("checkpoint-field").hidden = generations.length === 0;
  // The numbered levels work even if the ratings cannot be had.
  const ratings = api.ratings(Number(field("variant").value), chosenBot()).catch(() => null);
  levelsShown = levelsShown.then(async () => showLevels(setup, await ratings));
}

/** @type {(setup: Setup, ratings: Ratings | null) => void} Offers the ten levels, and the ratings if the bot has any. */
function showLevels(setup, ratings) {
  /** @type {[number | string, string][]} */
  const levels = LEVELS.map((name, index) => [
    index + 1,
    `${index + 1}${ratings ? ` (${ratings.levels[index]} Elo)` : name}`,
  ]);
  const [low, high] = ratings?.range ?? [0, -1];
  for (let elo = low; elo <= high; elo++) {
    const value = `${elo} Elo`;
    if (elo % RATING_STEP === 0 || elo === setup.elo || value === wantedLevel) levels.push([value, value]);
  }
  fillMenu("level", levels, levels.some(([value]) => String(value) === wantedLevel) ? wantedLevel : setup.level);
}

/** @returns {BotChoice} */
export function chosenBot() {
  const generation = field("checkpoint").value;
  return { index: Number(field("bot").value), generation: generation ? Number(generation) : null };
}

/** @returns {Promise<Strength>} */
export async function chosenStrength() {
  await levelsShown;
  const { value } = field("level");
  return value.endsWith("Elo") ? { elo: parseInt(value) } : { level: Number(value) };
}

/** @type {(setup: Setup, strength: Strength) => string} The opponent, as a record names it. */
export function botTitle(setup, { level, elo }) {
  const { index, generation } = chosenBot();
  const strength = elo === undefined ? `level ${level}` : `${elo} Elo`;
  return `${setup.bots[index].name}${generation === null ? "" : `@${generation}`} at ${strength}`;
}
