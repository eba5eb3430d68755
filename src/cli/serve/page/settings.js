// The menus that choose the rules, the opponent and the person's side.

import { byId, capital, field, fillMenu } from "./dom.js";

/** @import { BotChoice, Setup } from "./api.js" */

const LEVELS = ["beginner", "", "", "", "", "", "", "", "", "full strength"];

/** @param {Setup} setup */
export function fillSettings(setup) {
  fillMenu(
    "variant",
    setup.variants.map(({ name }, index) => [index, capital(name)]),
  );
  fillMenu(
    "level",
    LEVELS.map((name, index) => [index + 1, name ? `${index + 1}, ${name}` : `${index + 1}`]),
  );
  field("level").value = String(setup.level);
  showVariant(setup, setup.variant);
}

/**
 * Chooses a rule set, and offers the bots that play it.
 * @param {Setup} setup
 * @param {number} variant
 */
export function showVariant(setup, variant) {
  field("variant").value = String(variant);
  const able = [...setup.bots.entries()].filter(([, bot]) => bot.variants.includes(variant));
  fillMenu(
    "bot",
    able.map(([index, bot]) => [index, bot.name]),
  );
  showCheckpoints(setup);
}

/** @param {Setup} setup */
export function showCheckpoints(setup) {
  const generations = setup.bots[chosenBot().index].generations.toReversed();
  fillMenu(
    "checkpoint",
    generations.map((generation) => [generation, `Generation ${generation}`]),
  );
  byId("checkpoint-field").hidden = generations.length === 0;
}

/** @returns {BotChoice} */
export function chosenBot() {
  const generation = field("checkpoint").value;
  return { index: Number(field("bot").value), generation: generation ? Number(generation) : null };
}

export const chosenLevel = () => Number(field("level").value);

/** "white", "black" or "both". */
export const chosenSide = () => field("side").value;

/**
 * The opponent, as a record names it.
 * @param {Setup} setup
 */
export function botTitle(setup) {
  const { index, generation } = chosenBot();
  return `${setup.bots[index].name}${generation === null ? "" : `@${generation}`} at level ${chosenLevel()}`;
}
