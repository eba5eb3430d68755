// A browser runs no module from a file, so only this plain script can say why nothing happens.

if (location.protocol === "file:") {
  document.getElementById("status")?.replaceChildren("Opened as a file, this page cannot start. Put it on a server.");
}
