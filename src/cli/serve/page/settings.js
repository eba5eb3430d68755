// The menus that choose the rules, the opponent and the effort of the analysis.

import { byId, capital, field, fillMenu } from "./dom.js";
import { recall, remember } from "./storage.js";

/** @import { BotChoice, Setup, Strength } from "./api.js" */

const LEVELS = ["beginner", "", "", "", "", "", "", "", "", "full strength"];

/** @type {Record<string, {name: string, checkpoint: string} | undefined>} The bot last chosen for each rule set. */
let opponents = {};
/** The level last chosen. "elo" stands for the one that the page opens at. */
let wantedLevel = "";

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
  wantedLevel = kept?.level ?? "elo";
  if (kept) field("effort").value = kept.effort;

  for (const id of ["bot", "checkpoint", "level", "effort"]) {
    byId(id).addEventListener("change", () => {
      if (id === "level") wantedLevel = field("level").value;
      if (id === "bot") {
        showCheckpoints(setup);
        showLevels(setup);
      }
      const { name } = setup.bots[chosenBot().index];
      opponents[field("variant").value] = { name, checkpoint: field("checkpoint").value };
      remember("settings", { opponents, level: wantedLevel, effort: field("effort").value });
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
  const opponent = opponents[variant];
  const known = able.find(([, bot]) => bot.name === opponent?.name);
  fillMenu(
    "bot",
    able.map(([index, bot]) => [index, bot.name]),
    known?.[0],
  );
  showCheckpoints(setup, known && opponent?.checkpoint);
  showLevels(setup);
}

/**
 * A rating holds only for the bot and the rules that the page opens with.
 * @param {Setup} setup
 */
function showLevels({ level, elo, variant }) {
  /** @type {[number | string, string][]} */
  const levels = LEVELS.map((name, index) => [index + 1, name ? `${index + 1}, ${name}` : `${index + 1}`]);
  const isRated = elo !== null && chosenBot().index === 0 && field("variant").value === String(variant);
  if (isRated) levels.push(["elo", `${elo} Elo`]);
  fillMenu("level", levels, wantedLevel === "elo" && !isRated ? level : wantedLevel);
}

/**
 * @param {Setup} setup
 * @param {string} [chosen] Without it, the latest is chosen.
 */
function showCheckpoints(setup, chosen) {
  const generations = setup.bots[chosenBot().index].generations.toReversed();
  fillMenu(
    "checkpoint",
    generations.map((generation) => [generation, `Generation ${generation}`]),
    chosen,
  );
  byId("checkpoint-field").hidden = generations.length === 0;
}

/** @returns {BotChoice} */
export function chosenBot() {
  const generation = field("checkpoint").value;
  return { index: Number(field("bot").value), generation: generation ? Number(generation) : null };
}

/** @type {(setup: Setup) => Strength} */
export const chosenStrength = ({ level, elo }) =>
  elo !== null && field("level").value === "elo" ? { level, elo } : { level: Number(field("level").value) };

/**
 * The opponent, as a record names it.
 * @param {Setup} setup
 */
export function botTitle(setup) {
  const { index, generation } = chosenBot();
  const { level, elo } = chosenStrength(setup);
  const strength = elo === undefined ? `level ${level}` : `${elo} Elo`;
  return `${setup.bots[index].name}${generation === null ? "" : `@${generation}`} at ${strength}`;
}
