// A PDF of one page that holds one picture, without loss. Text in it needs no font, whatever its script.
import { contextOf } from "../parts/dom.js";

/** @param {HTMLCanvasElement} canvas @param {number} dotsPerInch */
export async function pdfOf(canvas, dotsPerInch) {
  const { data, width, height } = contextOf(canvas).getImageData(0, 0, canvas.width, canvas.height);
  const rgb = new Uint8Array(3 * width * height);
  for (let i = 0; i < rgb.length; i++) rgb[i] = data[i + Math.floor(i / 3)];
  const deflated = await new Response(new Blob([rgb]).stream().pipeThrough(new CompressionStream("deflate"))).blob();
  const [wide, tall] = [width, height].map((side) => ((72 * side) / dotsPerInch).toFixed(2));
  /** @param {string} entries @param {Blob} content */
  const stream = (entries, content) => [`<<${entries}/Length ${content.size}>>\nstream\n`, content, "\nendstream"];
  const image = `/Subtype/Image/Width ${width}/Height ${height}/ColorSpace/DeviceRGB/BitsPerComponent 8`;
  const objects = [
    ["<</Type/Catalog/Pages 2 0 R>>"],
    ["<</Type/Pages/Kids[3 0 R]/Count 1>>"],
    [`<</Type/Page/Parent 2 0 R/MediaBox[0 0 ${wide} ${tall}]/Contents 4 0 R/Resources<</XObject<</I 5 0 R>>>>>>`],
    stream("", new Blob([`${wide} 0 0 ${tall} 0 0 cm /I Do`])),
    stream(`${image}/Filter/FlateDecode`, deflated),
  ].map((parts, i) => new Blob([`${i + 1} 0 obj\n`, ...parts, "\nendobj\n"]));
  const parts = ["%PDF-1.4\n", ...objects];
  const offsets = objects.map((_, i) => `${String(new Blob(parts.slice(0, i + 1)).size).padStart(10, "0")} 00000 n \n`);
  const index = `xref\n0 ${parts.length}\n0000000000 65535 f \n${offsets.join("")}`;
  const trailer = `trailer\n<</Size ${parts.length}/Root 1 0 R>>\nstartxref\n${new Blob(parts).size}\n%%EOF\n`;
  return new Blob([...parts, index, trailer], { type: "application/pdf" });
}
