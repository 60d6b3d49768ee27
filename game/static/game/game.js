// Draws the server's latest view, and sends the player's moves. Every rule is the server's.
import { openSocket } from "./socket.js";
import * as say from "./wording.js";

const HINT_DELAY_MS = 250;
const DOUBLE_TAP_MS = 350;
const HURRY_SECONDS = 30;

const $ = (id) => document.getElementById(id);
let view = { version: -1, rounds: [] };
let task = null; // the round in hand; a partner's move never takes it away
let deadline = null;
let hintTimer;

const socket = openSocket({
  onFrame,
  onStatus(status) {
    setText("connection", say.CONNECTION[status]);
    document.body.dataset.connection = status;
    $("playing").inert = $("pause").inert = status === "replaced";
  },
  isWaiting: () => !task,
});

function onFrame(frame, move) {
  if (frame.type === "hint" && frame.text === $("clue").value.trim().replace(/\s+/g, " ")) {
    showHint(say.hint(frame, view.max_story_words), frame.reason ? "bad" : "good");
  }
  if (frame.view && frame.view.version >= view.version) draw({ rounds: [], ...frame.view }, move);
  if (frame.refusal && move?.type === "clue" && move.round === task?.id) {
    showHint(frame.refusal.message, "bad");
    $("announcer").textContent = frame.refusal.message;
  } else if (frame.refusal) {
    showNews(frame.refusal.message, "wrong");
  }
}

function draw(next, move) {
  const before = view;
  view = next;
  if (view.phase === "finished") return location.replace("../finish/?role=play");
  deadline = view.seconds_left === null ? null : Date.now() + view.seconds_left * 1000;
  const newScene = ["phase", "table", "story"].some((key) => before[key] !== view[key]);
  const story = Math.min(view.stories_done + 1, view.stories_per_game);
  $("progress").textContent = view.phase === "practice" ? "Practice" : `Story ${story} of ${view.stories_per_game}`;
  $("score").textContent = `${view.score} points`;
  setText("earned", view.earned);
  if (view.score > before.score) pop($("score"));
  $("pause").hidden = Boolean(view.names);
  $("playing").hidden = !view.names;
  $("report").hidden = !(view.table && view.story);
  $("leave").hidden = view.phase === "no_work";

  const taskBefore = task;
  if (view.names) drawTable(newScene ? [] : before.rounds);
  else drawPause();
  tick();

  if (newScene) {
    $("report-dialog").close("");
    $(view.names ? "mode" : "pause-title").focus();
    scrollTo(0, 0);
  } else if (task?.id !== taskBefore?.id && (move || !taskBefore)) {
    $(task?.role === "describe" ? "clue" : "task").focus();
  }
}

function drawPause() {
  const [title, text, button] = say.PAUSES[view.phase];
  task = null;
  $("pause-title").textContent = title;
  setText("pause-text", say.notice(view) + text);
  setText("resume", button);
  $("done").hidden = view.phase !== "no_work";
  $("resume").className = $("done").hidden ? "primary" : "";
  $("lobby-clock").hidden = $("pause").firstElementChild.hidden = view.phase !== "waiting";
}

function drawTable(roundsBefore) {
  $("mode").textContent = say.mode(view);
  if (!roundsBefore.length) showNews("", "");
  for (const round of view.rounds) {
    const earlier = roundsBefore.find(({ id }) => id === round.id);
    if (!earlier || earlier.state === round.state) continue;
    const [mark, text] = say.summary(round, view);
    if (["right", "wrong", "stored"].includes(round.state)) showNews(`${mark} ${text}`, round.state);
    else $("announcer").textContent = text;
  }
  $("rounds").replaceChildren(...view.rounds.map((round) => {
    const parts = say.summary(round, view).map((text) => element("span", { textContent: text }));
    parts[0].ariaHidden = true;
    return element("li", { className: round.state }, ...parts);
  }));

  const guesses = view.rounds.filter((r) => r.role === "guess" && ["needs_guess", "needs_hidden_guess"].includes(r.state));
  const targets = view.rounds.filter((r) => r.role === "describe" && r.state === "needs_clue");
  // A partner can do nothing without the clues, while a guess holds nobody up.
  const open = view.partner ? [...targets, ...guesses] : [...guesses, ...targets];
  const next = open.find(({ id }) => id === task?.id) ?? open[0] ?? null;
  const changed = next?.id !== task?.id || !roundsBefore.length;
  task = next;
  $("describe").hidden = task?.role !== "describe";
  $("guess").hidden = task?.role !== "guess";
  $("between").hidden = Boolean(task);
  $("rounds").hidden = $("story").hidden = !view.story;
  $("no-story").hidden = $("unsure").hidden = Boolean(view.story);
  if (changed) drawStory(task?.target);
  if (!task) drawBetween();
  else if (task.role === "describe") drawDescribe(changed);
  else if (changed) drawGuess();
}

function drawStory(target) {
  const escaped = view.names.map((name) => name.replace(/[^\p{L}\p{N} ]/gu, "."));
  const names = new RegExp(`(?<!\\p{L})(${escaped.join("|")})(?!\\p{L})`, "giu");
  $("story").replaceChildren(...(view.story ?? "").split(names).map((part, index) => {
    if (index % 2 === 0) return part;
    const className = part.toLowerCase() === target?.toLowerCase() ? "target" : "";
    return element("b", { textContent: part, className });
  }));
}

function drawDescribe(changed) {
  setText("skip", view.skips_left ? `Skip (${view.skips_left} left)` : "");
  if (!changed) return;
  $("target").textContent = task.target;
  $("again").hidden = !view.rounds.some((round) => round.clue && round.target === task.target);
  $("limit").textContent = view.max_story_words ? `at most ${say.plural(view.max_story_words, "word")}` : "no words";
  $("clue").value = sessionStorage.getItem(draftKey()) ?? "";
  askForHint();
  holdBriefly([$("skip")]);
}

function drawGuess() {
  const move = { type: view.story ? "guess" : "hidden_guess", round: task.id };
  $("given").textContent = `“${task.clue}”`;
  const buttons = view.names.map((name) =>
    element("button", { textContent: name, onclick: () => send({ ...move, name }) }));
  $("names").replaceChildren(...buttons);
  $("cannot-tell").onclick = () => send({ ...move, name: "" });
  holdBriefly([...buttons, $("cannot-tell")]);
}

function drawBetween() {
  const awaitingClue = view.rounds.some((round) => round.state === "needs_clue");
  const [title, text, button] = say.between(view, awaitingClue);
  $("between-title").textContent = title;
  setText("between-text", text);
  setText("next", button);
  $("patience").hidden = $("go-alone").hidden = Boolean(button);
}

function tick() {
  const seconds = deadline === null ? Infinity : Math.max(0, Math.ceil((deadline - Date.now()) / 1000));
  const short = seconds < HURRY_SECONDS;
  const blocked = !task && $("next").hidden;
  const hurry = short && view.phase === "playing" && !blocked;
  if (hurry && $("hurry").hidden) $("announcer").textContent = "This story closes in half a minute.";
  $("hurry").hidden = !hurry;
  for (const clock of document.querySelectorAll(".clock")) clock.textContent = seconds;
  for (const button of document.querySelectorAll(".stay")) button.hidden = !(short && view.extensions_left);
  $("wait-for-partner").hidden ||= !blocked;
}

function askForHint() {
  const text = $("clue").value;
  clearTimeout(hintTimer);
  // "the" alone is a beginning, not a mistake.
  if ("the".startsWith(text.trim().toLowerCase())) showHint("", "");
  else hintTimer = setTimeout(() => socket.ask({ type: "hint", text }), HINT_DELAY_MS);
}

function showHint(textContent, className) {
  Object.assign($("hint"), { textContent, className });
}

function showNews(textContent, className) {
  Object.assign($("news"), { textContent, className });
  $("announcer").textContent = textContent;
  pop($("news"));
}

// So that a double tap on one task does not answer the next.
function holdBriefly(buttons) {
  for (const button of buttons) button.disabled = true;
  setTimeout(() => buttons.forEach((button) => (button.disabled = false)), DOUBLE_TAP_MS);
}

function pop(node) {
  node.classList.add("pop");
  node.onanimationend = () => node.classList.remove("pop");
}

function setText(id, textContent) {
  Object.assign($(id), { textContent, hidden: !textContent });
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function send(move) {
  clearTimeout(hintTimer);
  if (!socket.isBusy()) socket.move(move);
}

function confirmThen(name, move) {
  const dialog = $(`${name}-dialog`);
  $(name).onclick = () => {
    dialog.returnValue = "";
    dialog.showModal();
  };
  dialog.onclose = () => dialog.returnValue && socket.move(move(dialog.returnValue));
}

const draftKey = () => `clue:${location.pathname}:${task.id}`;
const goOn = (alone) => send({ type: "next", table: view.table, alone });

$("clue").oninput = () => {
  sessionStorage.setItem(draftKey(), $("clue").value);
  askForHint();
};
$("describe").onsubmit = (event) => {
  event.preventDefault();
  send({ type: "clue", round: task.id, text: $("clue").value });
};
$("skip").onclick = () => send({ type: "skip", round: task.id });
$("done").onclick = () => send({ type: "leave" });
$("next").onclick = () => goOn(false);
$("go-alone").onclick = () => goOn(true);
$("resume").onclick = () => goOn(view.phase === "waiting");
for (const button of document.querySelectorAll(".stay")) button.onclick = () => send({ type: "stay" });
confirmThen("report", (reason) => ({ type: "report", table: view.table, reason }));
confirmThen("leave", () => ({ type: "leave" }));
// On a small screen a story can push the task out of sight.
new IntersectionObserver((entries) => {
  const { isIntersecting, boundingClientRect } = entries.at(-1);
  $("jump").hidden = isIntersecting || boundingClientRect.top <= 0;
}, { rootMargin: "0px 0px -60px" }).observe($("task"));
$("jump").onclick = () => $("task").scrollIntoView({ block: "end" });
setInterval(tick, 500);
