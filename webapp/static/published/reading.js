// Steps through a story, and shows what each word wrote to each slot.
import { bar, byId } from "./parts.js";

const WORD_MS = 140;
const LONGEST_MS = 20_000;
const WORDS_A_SLOT = 4;
const FAINT = 0.05;
const place = byId("place");
let timer = null;
let shown = null;

const colour = (slot) => `hsl(${(245 + 137.5 * slot) % 360} 70% 38%)`;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export function play({ words, names, writes }, finish) {
  const columns = writes[0].map((_, slot) => writes.map((row) => row[slot]));
  const strongest = Math.max(...writes.map((row) => Math.max(...row)), FAINT);
  const spans = words.map((word, at) => {
    const span = Object.assign(document.createElement("span"), { textContent: word.trim() });
    const most = Math.max(...writes[at]);
    span.style.setProperty("--colour", colour(writes[at].indexOf(most)));
    span.style.setProperty("--strength", most / strongest);
    return span;
  });
  const bars = columns.map((_, slot) => bar(names?.[slot] ?? `Slot ${slot + 1}`));
  bars.forEach((item, slot) => item.style.setProperty("--colour", colour(slot)));
  byId("words").replaceChildren(...spans.flatMap((span, at) => (words[at][0] === " " ? [" ", span] : [span])));
  byId("slots").replaceChildren(...bars);
  byId("unnamed").hidden = Boolean(names);
  place.max = words.length;
  shown = { spans, bars, columns, finish, fullest: Math.max(...columns.map(sum), FAINT) };
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return show(words.length);
  show(0);
  start();
}

export function stop() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function start() {
  if (place.value === place.max) show(0);
  const pace = Math.min(WORD_MS, LONGEST_MS / shown.spans.length);
  timer = setInterval(() => show(place.valueAsNumber + 1), pace);
  byId("play").textContent = "Pause";
}

function show(count) {
  const { spans, bars, columns, fullest, finish } = shown;
  const now = spans[count - 1];
  place.value = count;
  place.ariaValueText = `${count} of ${spans.length}${now ? `: ${now.textContent}` : ""}`;
  spans.forEach((span, at) => (span.className = at >= count ? "unread" : span === now ? "now" : ""));
  byId("words").scrollTop = (now?.offsetTop ?? 0) - byId("words").clientHeight / 2;
  columns.forEach((column, slot) => {
    const written = column.slice(0, count);
    bars[slot].set(sum(written) / fullest, strongestWords(written).join(", "));
  });
  if (count === spans.length) {
    stop();
    finish();
  }
}

function strongestWords(written) {
  const ranked = [...written.keys()].filter((at) => written[at] > FAINT).sort((a, b) => written[b] - written[a]);
  const words = ranked.map((at) => shown.spans[at].textContent).filter((word) => /[\p{L}\p{N}]/u.test(word));
  return [...new Set(words)].slice(0, WORDS_A_SLOT);
}

byId("play").addEventListener("click", () => (timer ? stop() : start()));
byId("end").addEventListener("click", () => show(shown.spans.length));
place.addEventListener("input", () => {
  stop();
  show(place.valueAsNumber);
});
