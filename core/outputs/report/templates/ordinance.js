// Results are a step of the history, at #search=WORDS. They cover the text and leave it where it was scrolled to.
const box = document.getElementById("search");
const results = document.getElementById("results");
const clauses = document.querySelectorAll(".clause");
const search = searcher(JSON.parse(document.getElementById("tables").textContent));
let isLeavingResults = false;

const searched = () => new URLSearchParams(location.hash.slice(1)).get("search");

// Each citation is kept on one line.
function writeInto(element, text) {
  const whole = textContent => Object.assign(document.createElement("span"), { className: "whole", textContent });
  element.replaceChildren(...text.split(/(14\.\d\d\([\w().]{1,20})/).map((part, at) => at % 2 ? whole(part) : part));
  return element;
}

function resultFor(place) {
  const clause = clauses[place];
  const { title, trail } = clause.dataset;
  const item = document.getElementById("result").content.cloneNode(true);
  item.querySelector("a").href = `#${clause.parentElement.id}`;
  writeInto(item.querySelector("a"), title);
  writeInto(item.querySelector(".text"), clause.querySelector(".text").textContent);
  item.querySelector(".marks").textContent = [trail, clause.querySelector(".quoted") ? "Quoted" : "Summary"].filter(Boolean).join(" · ");
  return item;
}

function show() {
  const typed = searched();
  results.hidden = typed === null;
  document.documentElement.classList.toggle("searching", typed !== null);
  if (typed === null) return;
  const [found, note] = search(typed);
  const status = results.querySelector("[role=status]");
  const count = `${found.length} ${found.length === 1 ? "clause" : "clauses"} found.`;
  writeInto(status, [count, note, found.length ? "" : status.dataset.nothing].filter(Boolean).join(" "));
  results.querySelector("ol").replaceChildren(...found.map(resultFor));
  results.scrollTop = history.state?.scrolled ?? 0;
}

function searchAsTyped() {
  if (isLeavingResults) return;
  const address = `#${new URLSearchParams({ search: box.value })}`;
  const coversText = history.state?.coversText;
  if (searched() === null) {
    if (box.value.trim()) history.pushState({ coversText: true }, "", address);
  } else if (box.value.trim()) {
    history.replaceState({ coversText }, "", address);
  } else if (coversText) {
    isLeavingResults = true;
    history.back();
  } else {
    history.replaceState(null, "", "#");
  }
  show();
}

// An address that is deeper than our copy leads to the parent, which says so.
function openParent() {
  const asked = location.hash.slice(1);
  document.getElementById("deeper")?.remove();
  if (!/^s14-/.test(asked) || document.getElementById(asked)) return;
  const [[place], note] = search(asked);
  if (place === undefined) return;
  clauses[place].append(writeInto(Object.assign(document.createElement("p"), { id: "deeper", className: "caveat" }), note));
  clauses[place].parentElement.scrollIntoView();
}

function arrive() {
  if (isLeavingResults) {
    isLeavingResults = false;
    searchAsTyped();  // going back takes a moment, in which more may have been typed
  } else {
    box.value = searched() ?? "";
    show();
    openParent();
  }
}

async function copyLink(link) {
  try {
    await navigator.clipboard.writeText(link.href);
    link.textContent = "Copied";
    setTimeout(() => { link.textContent = "Copy link"; }, 1500);
  } catch {
    prompt("Copy this link:", link.href);
  }
}

box.hidden = false;
box.addEventListener("input", searchAsTyped);
box.addEventListener("keydown", event => {
  if (event.key === "Enter" && searched() !== null) results.querySelector("a")?.click();
});
addEventListener("popstate", arrive);
document.addEventListener("click", event => {
  const link = event.target.closest("a[href^='#']");
  if (link?.classList.contains("copy")) {
    event.preventDefault();
    copyLink(link);
  } else if (link && searched() !== null) {
    history.replaceState({ ...history.state, scrolled: results.scrollTop }, "");
  }
});
arrive();
