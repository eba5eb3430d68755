// Loading and saving FEN and PDN. Files go to the back end as bytes, and it works out their encoding.

import * as api from "./api.js";
import { byId, capital, dialog, field, fillMenu, notify } from "./dom.js";
import { emptyGame } from "./game.js";
import { complain, guarded } from "./problems.js";
import { botTitle } from "./settings.js";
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
    const loaded = await api.importFile(file, table.game.line.variant, 0);
    const { titles, problem } = loaded;
    if (problem && titles.length <= 1) throw new Error(problem);
    const id = Date.now();
    const list = titles.length > 1 && { id, titles, packed: await pack(file) };
    dialog("files").close();
    table.run(async () => {
      await study(table, loaded, { file: id, index: 0 });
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

  /** @type {(id: string, event: string, action: () => unknown) => void} */
  const inDialog = (id, event, action) => byId(id).addEventListener(event, guarded(action, "file-problem"));

  inDialog("open-files", "click", async () => {
    notify("file-problem", "");
    await table.queue;
    field("fen").value = table.view.fen;
    field("pdn").value = "";
    try {
      if (!table.isBlank()) field("pdn").value = await pdnOf(table);
    } finally {
      // An empty file would pass for a saved game.
      for (const kind of ["fen", "pdn"]) field(`save-${kind}`).disabled = field(kind).value === "";
      dialog("files").showModal();
    }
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
async function study(table, { view, remarks, problem, warnings = [] }, source) {
  const variant = view?.variant ?? table.game.line.variant;
  const empty = emptyGame(variant, "both", table.setup.variants[variant].first);
  const content = view && remarks ? { line: api.lineOf(view), remarks, isAsLoaded: true } : { fault: problem };
  await table.open({ ...empty, ...content, source }, "loading another game");
  if (warnings.length > 0) complain(warnings.join(" "));
}

/** @param {Table} table */
async function pdnOf({ game: { line, remarks, side }, setup }) {
  /** @type {Remarks["tags"]} */
  const players = ["white", "black"].map((one) => [capital(one), one === side ? "Human" : botTitle(setup)]);
  const tags = remarks.tags.length > 0 || side === "both" ? remarks.tags : players;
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
