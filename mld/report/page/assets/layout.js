// Keeps everything readable at any width, and on paper.
const boxes = [...document.querySelectorAll(".scroll")];
const overflows = (box) => box.scrollWidth > box.clientWidth + 1;

// A card names each of its cells, since the table's header is not above them. A name
// at its head speaks for itself, but a number does not.
function label(table) {
  if (table.querySelector(".label")) return;
  for (const cell of table.querySelectorAll("tbody tr:not(.group) > :not(:empty)")) {
    if (cell.matches("th") && !/^[-−]?\d/.test(cell.textContent)) continue;
    const name = document.createElement("span");
    name.className = "label";
    name.append(...table.tHead.rows[0].cells[cell.cellIndex].cloneNode(true).childNodes, " ");
    cell.prepend(name);
  }
}

function arrange() {
  const tables = boxes.map((box) => box.querySelector("table")).filter(Boolean);
  const tooWide = () => tables.filter((table) => overflows(table.parentNode));
  for (const table of tables) table.className = "";
  for (const table of tooWide()) table.className = "tight";
  for (const table of tooWide()) {
    label(table);
    table.className = "cards";
  }
  for (const [box, wide] of boxes.map((each) => [each, overflows(each)])) {
    box.previousElementSibling.hidden = !wide;
    box.tabIndex = wide ? 0 : -1;
  }
}

for (const box of boxes) {
  const hint = document.createElement("p");
  hint.className = "more";
  hint.textContent = "Scroll sideways to see the rest →";
  box.before(hint);
}
arrange();

// A phone's height changes as it scrolls, which needs no new arrangement.
let arrangedWidth = innerWidth;
addEventListener("resize", () => {
  if (arrangedWidth !== (arrangedWidth = innerWidth)) arrange();
});
document.addEventListener("toggle", (event) => event.target.closest("section") && arrange(), true);

let openedToPrint = [];
addEventListener("beforeprint", () => {
  openedToPrint = [...document.querySelectorAll("section details:not([open])")];
  for (const details of openedToPrint) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of openedToPrint) details.open = false;
});
