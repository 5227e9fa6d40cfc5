// Every module and style sheet in one file, so that a student's first page takes a few requests and not sixty. A classic
// script: static_page.py puts the sources between the braces, and an import map leads each file's address to its source.
{
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  /** @type {Record<string, string>} */
  const sources = {};
  const imports = Object.entries(sources).map(([path, source]) => {
    const { href } = new URL(`../${path}`, script.src);
    if (path.endsWith(".css")) return [href, URL.createObjectURL(new Blob([source]))];
    const placed = source
      .replace(/ from "(\.[^"]+)"/g, (_, other) => ` from "${new URL(other, href)}"`)
      .replaceAll("import.meta.url", () => JSON.stringify(href));
    return [href, URL.createObjectURL(new Blob([placed, `//# sourceURL=${href}`], { type: "text/javascript" }))];
  });
  const textContent = JSON.stringify({ imports: Object.fromEntries(imports) });
  script.after(Object.assign(document.createElement("script"), { type: "importmap", textContent }));
}
