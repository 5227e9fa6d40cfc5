// A scene's prediction, put to the class: the host's dialog, and the sheet on which a student answers. The server holds
// the question until the host ends it. Closing either one leaves a tab, on every page, that opens it again.
import { Cell } from "../data/cells.js";
import { messageOf } from "../data/server.js";
import { recall, remember } from "../data/storage.js";
import { HOST_LINK_ADVICE } from "../models/catalog.js";
import { button, buttons, note } from "../parts/controls.js";
import { openDialog } from "../parts/dialog.js";
import { counted, el, rich } from "../parts/dom.js";
import { invitation } from "./invitation.js";
import { pollClass, post } from "./polling.js";

/** @typedef {import("./polling.js").Question} Question */
/** @typedef {{predict: string, choices: string[]}} Prediction */
/** It returns what the Ask button does. @typedef {(root: HTMLElement, tasks: import("../data/tasks.js").Tasks, server: import("../models/catalog.js").Server) => (scene: Prediction) => unknown} Follower */

const [FAST_MS, SLOW_MS] = [500, 2000];

/** The choices, each with its bar once the tally is revealed. @param {Question} question @param {(choice: number) => void} [onPick] */
function choicesOf({ choices, tally, answers, mine }, onPick) {
  const rows = choices.map((text, i) => {
    const style = `--fraction:${(100 * (tally?.[i] ?? 0)) / (answers || 1)}%`;
    const letter = el("b", {}, String.fromCharCode(65 + i));
    const parts = [letter, el("span", {}, ...rich(text)), tally && el("output", {}, String(tally[i]))];
    if (!onPick) return el("div", { style }, ...parts);
    return button(parts, () => onPick(i), { style, "aria-pressed": String(mine === i), disabled: Boolean(tally) });
  });
  return el("div", { class: "choices" }, ...rows);
}

/** @type {Follower} */
function forHost(root, tasks, server) {
  /** @type {HTMLDialogElement | undefined} */
  let dialog;
  /** What she wanted to ask while another question was still open. @type {Prediction | undefined} */
  let next;
  const interval = () => (dialog?.open ? FAST_MS : SLOW_MS);
  const { state, isOnline, refresh } = pollClass(() => "", interval, tasks.signal);
  /** @param {string} action */
  const order = (action) => post("order", { do: action, question: state.value.question?.number }).then(refresh);
  const reveal = button("Reveal", () => tasks.attempt(() => order("reveal")), { class: "primary" });
  const end = button("", () => tasks.attempt(() => order("close").then(() => next && ask(next))));
  const [asked, list, count] = [el("p", { class: "asked" }), el("div"), el("p", { role: "status" })];
  const tab = root.appendChild(button("Question", () => open(), { class: "question-tab primary", hidden: true }));

  /** @param {Prediction} [waiting] */
  const open = (waiting) => {
    next = waiting;
    end.textContent = next ? "End, and ask the next" : "End question";
    if (dialog?.open) return;
    const poll = el("div", { class: "poll" }, el("div", {}, asked, list, buttons(count, end, reveal)));
    dialog = openDialog("Ask the class", poll);
    dialog.classList.add("wide");
    dialog.addEventListener("close", () => remember("isAsking", dialog?.open));
    remember("isAsking", true);
    tasks.attempt(async () => poll.append(await invitation(server)), "invitation");
  };
  /** @param {Prediction} scene */
  const ask = async (scene) => {
    await refresh();
    const { question } = state.value;
    if (question?.answers && question.text !== scene.predict) return open(scene);
    if (!question?.answers) await post("order", { do: "ask", text: scene.predict, choices: scene.choices });
    await refresh();
    open();
  };
  const show = () => {
    const { question } = state.value;
    tab.hidden = !question;
    if (!question) return dialog?.close();
    count.textContent = isOnline.value ? counted(question.answers, "answer") : "The server cannot be reached.";
    reveal.disabled = Boolean(question.tally);
    asked.replaceChildren(el("span", {}, ...rich(question.text)));
    list.replaceChildren(choicesOf(question));
    if (!dialog && recall("isAsking")) open(); // as it was before a reload
  };
  for (const cell of [state, isOnline]) cell.listen(show);
  return (scene) => tasks.attempt(() => ask(scene));
}

/** @type {Follower} */
function forStudent(root, tasks) {
  const interval = () => SLOW_MS;
  const { state, refresh } = pollClass(() => "", interval, tasks.signal);
  /** The `stage` at which she closed the sheet. A new question opens it again, and so does the tally. */
  const closedAt = new Cell(recall("questionClosedAt"));
  const sheet = root.appendChild(el("section", { class: "sheet", "aria-label": "Question", hidden: true }));
  const tab = button("Question", () => closedAt.set(""), { class: "question-tab primary", hidden: true });
  root.append(tab);
  let shown = "";
  const show = () => {
    const { question } = state.value;
    const stage = `${question?.number} ${Boolean(question?.tally)}`;
    remember("questionClosedAt", closedAt.value);
    sheet.hidden = !question || closedAt.value === stage;
    tab.hidden = !question || !sheet.hidden;
    // Another student's answer must not take a button from under a finger.
    if (!question || shown === `${stage} ${question.mine}`) return;
    shown = `${stage} ${question.mine}`;
    const advice = question.mine === null ? "Answers are anonymous." : "Sent. You can change it.";
    const status = note(question.tally ? "How the class answered." : advice, { role: "status" });
    /** @param {number} choice */
    const answer = (choice) =>
      post("answer", { question: question.number, choice }).then(refresh, (error) => {
        status.textContent = messageOf(error);
      });
    const close = button("Close", () => closedAt.set(stage));
    const asked = el("p", { class: "asked" }, ...rich(question.text));
    sheet.replaceChildren(asked, choicesOf(question, answer), buttons(status, close));
  };
  for (const cell of [state, closedAt]) cell.listen(show);
  return () => tasks.notify(`Only the host can ask the class. ${HOST_LINK_ADVICE}`);
}

/** @type {Follower} */
export const followQuestions = (root, tasks, server) => (server.isHost ? forHost : forStudent)(root, tasks, server);
