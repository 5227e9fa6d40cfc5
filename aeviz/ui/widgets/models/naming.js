// The button that names a latent, for any scene that shows one.
import { messageOf } from "../data/server.js";
import { button, buttons, field, note } from "../parts/controls.js";
import { openDialog } from "../parts/dialog.js";
import { el } from "../parts/dom.js";
import { symbol } from "./axes.js";
import { loadNames, nameLatent } from "./names.js";

/** @typedef {{latent: number, name?: string}} Nameable `name` is what it was found to do, and is offered */

/** A dialog with a field for each of these latents. @param {Summary} model @param {Nameable[]} latents */
async function askForNames(model, latents) {
  const given = { ...(await loadNames(model)).latents };
  const inputs = latents.map(({ latent, name }) =>
    el("input", { type: "text", maxlength: 80, value: given[latent] ?? "", placeholder: name ?? "What does it do?" }),
  );
  const status = note("An empty field forgets the name.", { role: "status" });
  const fields = latents.map(({ latent }, i) => field(`Name of ${symbol(latent)}`, inputs[i]));
  const form = el("form", { class: "saves" }, ...fields, status, buttons(el("button", { class: "primary" }, "Keep")));
  const dialog = openDialog(latents.length > 1 ? "Name the latents" : `Name ${symbol(latents[0].latent)}`, form);
  inputs[0].select();
  inputs[0].focus();
  const keep = async () => {
    for (const [i, { latent }] of latents.entries()) {
      const name = inputs[i].value.trim();
      if (name !== (given[latent] ?? "")) await nameLatent(model, latent, name);
    }
    dialog.close();
  };
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    keep().catch((error) => (status.textContent = messageOf(error)));
  });
}

/**
 * Both functions are asked when it is pressed. To show the new names, watch `renamed` of names.js.
 * @param {() => Summary} model @param {() => Nameable[]} latents such as the axes on show
 */
export const nameButton = (model, latents, text = "Name…") =>
  button(text, () => askForNames(model(), latents()), { title: "Give a latent a name, which every page then shows" });
