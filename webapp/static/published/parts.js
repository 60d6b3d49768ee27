export const byId = (id) => document.getElementById(id);

// A labelled bar, whose `set` takes a share from 0 to 1 and the text beside it.
export function bar(label) {
  const item = byId("bar").content.firstElementChild.cloneNode(true);
  item.querySelector("b").textContent = label;
  item.set = (share, note) => {
    item.style.setProperty("--share", share);
    item.querySelector(".note").textContent = note;
    return item;
  };
  return item;
}
