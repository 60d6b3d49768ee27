// Sends the form to the scoring endpoint, and shows the answer.
import { bar, byId } from "./parts.js";
import { play, stop } from "./reading.js";

const form = byId("query");
const LABELS = { story: "Story", names: "Names", descriptions: "Description" };
let namesAreOwn = false; // once the visitor has typed names, a new story leaves them alone
let suggesting = Promise.resolve();
let isAsking = false;

const say = (text) => (byId("said").textContent = text);

async function post(url, body) {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": form.dataset.csrf };
  let response, reply;
  try {
    response = await fetch(url, { method: "POST", headers, body: JSON.stringify(body) });
    reply = await response.json();
  } catch {
    throw { detail: "The server does not answer. Check your connection, and try again." };
  }
  if (!response.ok) throw reply;
  return reply;
}

function complain(refusal) {
  const lines = Object.keys(LABELS).filter((field) => refusal[field]).map((field) => {
    const line = document.createElement("p");
    const link = Object.assign(document.createElement("a"), { href: `#${field}` });
    link.textContent = `${LABELS[field]}: ${Object.values(refusal[field]).flat()[0]}`;
    line.append(link);
    return line;
  });
  const box = byId("problems");
  box.replaceChildren(...(lines.length ? lines : [refusal.detail]));
  box.hidden = false;
  box.focus();
  say("");
}

async function suggest() {
  const { names } = await post(form.dataset.suggest, { story: byId("story").value });
  if (namesAreOwn) return;
  byId("names").value = names.join(", ");
  say(names.length ? `Suggested names: ${names.join(", ")}.` : "No names were found. Type them in.");
}

function showAnswer({ name, probabilities }, description) {
  const percent = (share) => `${Math.round(100 * share)}%`;
  const ranked = Object.entries(probabilities).sort((a, b) => b[1] - a[1]);
  byId("shares").replaceChildren(...ranked.map(([who, share]) => bar(who).set(share, percent(share))));
  byId("answer").textContent = `It takes “${description}” to be ${name}`;
  byId("verdict").hidden = false;
  say(`The model's answer is ${name}, at ${percent(probabilities[name])}.`);
}

async function ask() {
  stop();
  byId("problems").hidden = byId("result").hidden = byId("verdict").hidden = true;
  await suggesting;
  say("The model is reading…");
  const description = byId("descriptions").value.trim();
  const names = byId("names").value.split(",").map((name) => name.trim()).filter(Boolean);
  const query = { story: byId("story").value, names, descriptions: [description], slots: true };
  const { answers, unmentioned, slots } = await post(form.dataset.score, query);
  const finish = () => showAnswer(answers[0], description);
  byId("result").hidden = false;
  byId("unmentioned").hidden = !unmentioned.length;
  byId("unmentioned").textContent = `“${unmentioned[0]}” is not in the story, so it is taken for a narrator. Check the spelling.`;
  byId("reading").hidden = !slots;
  byId("no-slots").hidden = Boolean(slots);
  if (slots) play(slots, finish);
  else finish();
  byId("result-title").focus({ preventScroll: true });
  byId("result").scrollIntoView();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (isAsking) return;
  isAsking = true;
  ask().catch(complain).finally(() => (isAsking = false));
});
byId("names").addEventListener("input", () => (namesAreOwn = Boolean(byId("names").value)));
byId("story").addEventListener("change", () => {
  if (!namesAreOwn) suggesting = suggest().catch(() => {}); // unasked for, so it fails quietly
});
byId("suggest").addEventListener("click", () => {
  namesAreOwn = false;
  suggesting = suggest().catch(complain);
});
