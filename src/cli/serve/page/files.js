// Loading and saving FEN and PDN. Files go to the server as bytes, and it works out their encoding.

import * as api from "./api.js";
import { byId, field, fillMenu, guarded, notify } from "./dom.js";

/** @import { Table } from "./table.js" */

/** @param {Table} table */
export function connectFiles(table) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("files"));
  let listed = new Blob();

  /**
   * @param {Blob} file
   * @param {number} game
   */
  async function load(file, game) {
    const { titles, problem, view, remarks, warnings = [] } = await api.importFile(file, table.view.variant, game);
    if (problem && titles.length <= 1) throw new Error(problem);
    listed = file;
    fillMenu("games", [...titles.entries()]);
    field("games").value = String(game);
    byId("games").hidden = titles.length <= 1;
    dialog.close();
    if (view && remarks) await table.study(view, remarks);
    notify("problem", problem ?? warnings.join(" "));
  }

  /** @type {(id: string, event: string, action: () => unknown) => void} */
  const inDialog = (id, event, action) => byId(id).addEventListener(event, guarded(action, "file-problem"));

  inDialog("open-files", "click", async () => {
    notify("file-problem", "");
    field("fen").value = table.view.fen;
    field("pdn").value = "";
    try {
      field("pdn").value = await table.pdn();
    } finally {
      dialog.showModal();
    }
  });
  inDialog("close-files", "click", () => dialog.close());
  inDialog("fen", "focus", () => field("fen").select());
  inDialog("save-pdn", "click", () => download("game.pdn", field("pdn").value));
  inDialog("save-fen", "click", () => download("position.fen", `${field("fen").value}\n`));
  inDialog("load", "click", () => load(new Blob([field("pasted").value]), 0));
  inDialog("browse", "click", () => byId("file").click());
  inDialog("file", "change", async () => {
    const file = field("file").files?.[0];
    // Otherwise choosing the same file again would be no change.
    field("file").value = "";
    if (file) await load(file, 0);
  });
  byId("games").addEventListener(
    "change",
    guarded(() => load(listed, Number(field("games").value))),
  );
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
