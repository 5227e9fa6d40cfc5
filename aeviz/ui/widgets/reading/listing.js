// The PyTorch lines of a formula, in its colours. Pointing at a term lights the lines that hold it.
import { el, rich } from "../parts/dom.js";

/** @param {string} source with {role|text} */
export function listing(source) {
  const lines = source.split("\n").map((line) => {
    const [code, comment] = line.split(/(#.*)/);
    const node = el("span", { class: "line" }, ...rich(code), comment && el("i", {}, ...rich(comment)), "\n");
    const roles = [...node.querySelectorAll("[data-symbol]")].map((symbol) => symbol.getAttribute("data-symbol"));
    node.dataset.symbols = roles.join(" ");
    return node;
  });
  return el("pre", { class: "listing" }, el("code", {}, ...lines));
}

/** Says where the lines' less obvious names come from. @param {string} source */
export function imports(source) {
  const names = [...new Set(source.match(/(?<![.\w])(?:Bernoulli|Normal|kl_divergence)(?=\()/g))];
  const notes = [
    /\bF\./.test(source) && "F is torch.nn.functional.",
    names.length > 0 && `From torch.distributions: ${names.join(", ")}.`,
  ];
  return el("p", { class: "imports" }, notes.filter(Boolean).join(" "));
}
