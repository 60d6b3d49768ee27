// The server takes a repeat calmly, but the page would then report on the second click.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (event.timeStamp - form.dataset.sentAt < 2000) event.preventDefault();
  else form.dataset.sentAt = event.timeStamp;
});
