// A scene's prediction, put to the class: the host's dialog, and the sheet on which a student answers.

import { Problem } from "../data/server.js";
import { button, buttons, note } from "../parts/controls.js";
import { openDialog } from "../parts/dialog.js";
import { counted, el, rich } from "../parts/dom.js";
import { invitation } from "./invitation.js";
import { followClass, tell } from "./polling.js";

/** @typedef {import("./polling.js").Question} Question */

const [HOST_MS, STUDENT_MS] = [500, 2000];

/** The choices, each with its bar once the tally is revealed. @param {Question} question @param {(choice: number) => void} [onPick] */
function choicesOf({ choices, tally, answers, mine }, onPick) {
  const rows = choices.map((text, i) => {
    const style = `--fraction:${(100 * (tally?.[i] ?? 0)) / (answers || 1)}%`;
    const parts = [
      el("b", {}, "ABCDEF"[i]),
      el("span", {}, ...rich(text)),
      tally && el("output", {}, String(tally[i])),
    ];
    if (!onPick) return el("div", { style }, ...parts);
    const node = button("", () => onPick(i), { style, "aria-pressed": String(mine === i), disabled: Boolean(tally) });
    node.append(...parts.flatMap((part) => part ?? []));
    return node;
  });
  return el("div", { class: "choices" }, ...rows);
}

/** The question is open for as long as the dialog is. @param {HTMLElement} root @param {import("../lecture/context.js").SceneContext} context @param {import("../lecture/slide.js").Scene} scene */
export async function askClass(root, context, { predict, choices }) {
  const way = await invitation(context);
  await tell("order", { do: "ask", text: predict, choices });
  const [list, count, open] = [el("div"), el("p", { role: "status" }), new AbortController()];
  const reveal = button("Reveal", () => context.attempt(() => tell("order", { do: "reveal" }).then(look)), {
    class: "primary",
  });
  const words = el("div", {}, el("p", { class: "asked" }, ...rich(predict)), list, buttons(count, reveal));
  const dialog = openDialog(root, "Ask the class", el("div", { class: "poll" }, words, way));
  const look = followClass(
    () => "tally",
    HOST_MS,
    open.signal,
    (state) => {
      const closed = state ? "The question has closed." : "The server cannot be reached.";
      count.textContent = state?.question ? counted(state.question.answers, "answer") : closed;
      reveal.disabled = !state?.question || Boolean(state.question.tally);
      if (state?.question) list.replaceChildren(choicesOf(state.question));
    },
  );
  dialog.classList.add("wide");
  dialog.addEventListener("close", () => open.abort());
  context.signal.addEventListener("abort", () => [open.abort(), dialog.close()], { signal: open.signal });
  open.signal.addEventListener("abort", () => tell("order", { do: "close" }).catch(() => {})); // else it expires
}

/** Shows a student the open question, on whichever page she is. @param {HTMLElement} root @param {AbortSignal} signal */
export function followQuestions(root, signal) {
  const sheet = root.appendChild(el("section", { class: "sheet", "aria-label": "Question", hidden: true }));
  let [shown, dismissed] = ["", ""];
  /** @param {Question} question */
  const show = (question) => {
    const { number, text, tally, mine } = question;
    const stage = `${number} ${Boolean(tally)}`;
    sheet.hidden = dismissed === stage;
    if (shown === `${stage} ${mine}`) return; // another student's answer must not take a button from under a finger
    shown = `${stage} ${mine}`;
    const told = note(
      tally ? "How the class answered." : mine === null ? "Answers are anonymous." : "Sent. You can change it.",
    );
    told.setAttribute("role", "status");
    /** @param {number} choice */
    const answer = (choice) =>
      tell("answer", { question: number, choice }).then(look, (error) => {
        if (!(error instanceof Problem)) throw error;
        told.textContent = error.message;
      });
    const close = button("Close", () => {
      dismissed = stage;
      sheet.hidden = true;
    });
    sheet.replaceChildren(
      el("p", { class: "asked" }, ...rich(text)),
      choicesOf(question, answer),
      buttons(told, close),
    );
  };
  const look = followClass(
    () => "",
    STUDENT_MS,
    signal,
    (state) => (state?.question ? show(state.question) : state && Object.assign(sheet, { hidden: true })),
  );
}
