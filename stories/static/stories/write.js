import { recordTyping } from "./typing.js";

// Keeps a copy of the draft on this device for as long as the server lacks it.
const form = document.getElementById("story-form");
const box = form.elements.text;
const status = document.getElementById("saved");
const key = `draft:${location.pathname}:${form.elements.draft.value}`;
const OFFLINE = "No connection. Your draft is safe on this device; we will keep trying.";
const TOO_LARGE = "This is far too long to save. It is safe on this device; please shorten it.";
const NOT_SENT = "Not sent yet: there is no connection. Keep this page open, and it is sent as soon as there is.";
let retry, resend;

const unsaved = localStorage.getItem(key);
if (unsaved !== null) {
  box.value = unsaved;
  retry = setTimeout(() => htmx.trigger(box, "retry"), 300);
}

recordTyping(box, form.elements.typing, `typing:${key}`);
box.addEventListener("input", () => {
  localStorage.setItem(key, box.value);
  clearTimeout(resend);
  resend = null;
});

box.addEventListener("htmx:afterRequest", ({ detail }) => {
  clearTimeout(retry);
  if (detail.successful) {
    if (detail.requestConfig.parameters.text === box.value) localStorage.removeItem(key);
    status.textContent = "Draft saved.";
  } else if (detail.xhr.status === 413) {
    status.textContent = TOO_LARGE;
  } else {
    status.textContent = resend ? NOT_SENT : OFFLINE;
    retry = setTimeout(() => htmx.trigger(box, "retry"), 2000);
  }
});

// Only once the server answers, or the browser would put its own error page in the story's place.
async function send() {
  clearTimeout(resend);
  const text = box.value;
  const draft = { method: "POST", body: new URLSearchParams(new FormData(form)), redirect: "manual" };
  const answer = await fetch(box.getAttribute("hx-post"), draft).then((saved) => saved.status, () => 503);
  if (box.value !== text) return; // a story that is being changed must not go by itself
  if (answer === 413) {
    status.textContent = TOO_LARGE;
  } else if (answer === 429 || answer >= 500) {
    status.textContent = NOT_SENT;
    resend = setTimeout(send, 2000);
  } else {
    form.submit();
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  send();
});
