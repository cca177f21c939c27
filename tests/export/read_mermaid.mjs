// Prints, for each file, what Mermaid's own parser finds in it, as the text that a browser would show.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const [folder, ...files] = process.argv.slice(2);
const require = createRequire(join(resolve(folder), "index.js"));
const { window } = new (require("jsdom").JSDOM)("");
Object.assign(globalThis, { window, document: window.document });
const { default: mermaid } = await import(pathToFileURL(require.resolve("mermaid")));

// Until it has drawn the SVG, Mermaid holds each entity code as a stand-in.
const show = (text) =>
  text.replace(/<br\s*\/?>/g, "\n").replace(/ﬂ°°(\d+)¶ß/g, (_, code) => String.fromCodePoint(code));

for (const file of files) {
  const text = readFileSync(file, "utf8");
  await mermaid.parse(text);
  const { db } = await mermaid.mermaidAPI.getDiagramFromText(text);
  console.log(JSON.stringify({
    title: show(db.getDiagramTitle()),
    names: [...db.getActors().values()].map((actor) => show(actor.description)),
    rows: db.getMessages().filter((row) => row.to !== undefined).map((row) => [row.from, row.to, show(row.message)]),
  }));
}
