// Loading and saving FEN and PDN. Files go to the back end as bytes, and it works out their encoding.

import * as api from "./api.js";
import { byId, capital, dialog, field, fillMenu, notify } from "./dom.js";
import { emptyGame } from "./game.js";
import { wordsOf } from "./problems.js";
import { botTitle, chosenStrength } from "./settings.js";
import { pack, recall, remember, unpack } from "./storage.js";

/** @import { Loaded, Remarks } from "./api.js" */
/** @import { Table } from "./table.js" */

/** @param {Table} table */
export function connectFiles(table) {
  /** @type {{id: number, titles: string[], packed: string} | null} The last file of several games. */
  let listed = recall("file");

  table.onMenus = () => {
    const { source } = table.game;
    byId("games").hidden = !listed || source?.file !== listed.id;
    fillMenu("games", [...(listed?.titles ?? []).entries()], source?.index);
  };

  /** @param {Blob} file */
  async function load(file) {
    notify("file-problem", "");
    notify("reading", "Reading…");
    const read = (/** @type {number} */ index) =>
      api.importFile(file, table.game.line.variant, index).finally(() => notify("reading", ""));
    const first = await read(0);
    const { titles, problem, usable } = first;
    if (problem && !usable) throw new Error(problem);
    const index = usable ?? 0;
    const loaded = usable ? await read(usable) : first;
    const id = Date.now();
    const list = titles.length > 1 && { id, titles, packed: await pack(file) };
    dialog("files").close();
    table.run(async () => {
      await study(table, loaded, { file: id, index });
      if (!list) return;
      listed = list;
      remember("file", list);
      table.drawMenus();
    });
  }

  byId("games").addEventListener("change", () => {
    const index = Number(field("games").value);
    table.run(async () => {
      if (!listed) return;
      const loaded = await api.importFile(await unpack(listed.packed), table.game.line.variant, index);
      await study(table, loaded, { file: listed.id, index });
    });
  });

  /** @type {(action: () => unknown) => () => Promise<unknown>} A listener that shows its failure in the dialog. */
  const guarded = (action) => () => (async () => action())().catch((error) => notify("file-problem", wordsOf(error)));

  /** @type {(id: string, event: string, action: () => unknown) => void} */
  const inDialog = (id, event, action) => byId(id).addEventListener(event, guarded(action));

  /** @type {(pdn: string) => void} */
  function offer(pdn) {
    field("fen").value = table.view.fen;
    field("pdn").value = pdn;
    // An empty file would pass for a saved game.
    for (const kind of ["fen", "pdn"]) field(`save-${kind}`).disabled = field(kind).value === "";
  }

  // The bot may move while the dialog is open.
  table.onChange = guarded(async () => {
    if (!dialog("files").open) return;
    const { epoch } = table;
    offer("");
    const pdn = table.isBlank() ? "" : await pdnOf(table);
    if (epoch === table.epoch) offer(pdn);
  });

  inDialog("open-files", "click", async () => {
    notify("file-problem", "");
    await table.queue;
    dialog("files").showModal();
    table.onChange();
  });
  inDialog("close-files", "click", () => dialog("files").close());
  inDialog("fen", "focus", () => field("fen").select());
  inDialog("save-pdn", "click", () => download("game.pdn", field("pdn").value));
  inDialog("save-fen", "click", () => download("position.fen", `${field("fen").value}\n`));
  inDialog("load", "click", () => load(new Blob([field("pasted").value])));
  inDialog("browse", "click", () => byId("file").click());
  inDialog("file", "change", async () => {
    const file = field("file").files?.[0];
    // Otherwise choosing the same file again would be no change.
    field("file").value = "";
    if (file) await load(file);
  });
}

/**
 * Shows a loaded game from its start, with the person moving both sides. A faulty one leaves the board empty.
 * @param {Table} table
 * @param {Loaded} loaded
 * @param {{file: number, index: number}} source
 */
async function study(table, { view, remarks, problem, warnings }, source) {
  const variant = view?.variant ?? table.game.line.variant;
  const empty = emptyGame(variant, "both", table.setup.variants[variant].first);
  const content =
    view && remarks ? { line: api.lineOf(view), remarks, warnings, isAsLoaded: true } : { fault: problem };
  await table.open({ ...empty, ...content, source }, "loading another game");
}

/** @param {Table} table */
async function pdnOf({ game: { line, remarks, side, fixed, bots = [] }, whole, setup }) {
  const expected = botTitle(setup, await chosenStrength());
  /** @type {Remarks["tags"]} */
  const players = ["white", "black"].map((one) => {
    const isOwn = (/** @type {number} */ ply) => ((line.moves.length - ply) % 2 === 0) === (one === whole.turn);
    const movers = line.moves.flatMap((_, ply) => (ply >= fixed && isOwn(ply) ? [bots[ply] ?? "Human"] : []));
    return [capital(one), [...new Set(movers)].join(" and ") || ([one, "both"].includes(side) ? "Human" : expected)];
  });
  const tags = remarks.tags.length > 0 || (side === "both" && !bots.some(Boolean)) ? remarks.tags : players;
  return (await api.exportGame(line, { ...remarks, tags })).pdn;
}

/**
 * @param {string} name
 * @param {string} text
 */
function download(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text]));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
