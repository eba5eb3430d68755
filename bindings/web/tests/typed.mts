// A program that must pass the type checker with the packed package.

import { loadBot, type Game, type Thought } from "damzero";

const bot = await loadBot(new Uint8Array());
const game = bot.newGame();
const thought: Thought = await bot.think(game, { elo: bot.eloRange?.[0], signal: AbortSignal.timeout(50) });
export const square: string = bot.rules.squares[game.play(thought).to].name;
// This is the type of a game in Vue's ref().
bot.thinkSync(game as { [Key in keyof Game]: Game[Key] });
// @ts-expect-error The option is called simulations.
bot.thinkSync(game, { sims: 1 });
// @ts-expect-error A game in progress has no result.
export const winner = game.result.winner;
