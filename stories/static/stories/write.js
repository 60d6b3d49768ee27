import { recordTyping } from "./typing.js";

// Keeps a copy of the draft on this device for as long as the server lacks it.
const form = document.getElementById("story-form");
const box = form.elements.text;
const status = document.getElementById("saved");
const key = `draft:${location.pathname}:${form.elements.draft.value}`;
const OFFLINE = "No connection. Your draft is safe on this device; we will keep trying.";
const TOO_LARGE = "This is far too long to save. It is safe on this device; please shorten it.";
let retry;

const unsaved = localStorage.getItem(key);
if (unsaved !== null) {
  box.value = unsaved;
  retry = setTimeout(() => htmx.trigger(box, "retry"), 300);
}

recordTyping(box, form.elements.typing, `typing:${key}`);
box.addEventListener("input", () => localStorage.setItem(key, box.value));

box.addEventListener("htmx:afterRequest", ({ detail }) => {
  clearTimeout(retry);
  if (detail.successful) {
    if (detail.requestConfig.parameters.text === box.value) localStorage.removeItem(key);
    status.textContent = "Draft saved.";
  } else if (detail.xhr.status === 413) {
    status.textContent = TOO_LARGE;
  } else {
    status.textContent = OFFLINE;
    retry = setTimeout(() => htmx.trigger(box, "retry"), 2000);
  }
});

form.addEventListener("submit", (event) => {
  if (navigator.onLine) return;
  event.preventDefault();
  status.textContent = "Not sent: there is no connection. Your draft is safe; send it again when you are back online.";
});
