// Shows the fit of row N of rates.csv when the address ends in #fit-N.
const { lines, texts } = JSON.parse(document.getElementById("fits").textContent);
const dialog = document.querySelector("dialog");

// What to plot for a line's bias, its cost in ε, or its cost in the dimension.
function views(line, column) {
  const { slopes } = line.fits[column];
  if (column === 0) {
    const points = line.bias.map(([why, group, x, y]) => ({ group, x, y, reason: texts[why] }));
    const labels = { x: "step size", y: "bias", group: "dimension" };
    return [{ points, labels, slope: slopes[0], meaning: "the exponent." }];
  }
  const cost = (index, y, meaning) => ({
    points: line.complexity.map(([why, dim, epsilon, ...values]) => ({
      ...(column === 1 ? { group: dim, x: 1 / epsilon } : { group: epsilon, x: dim }),
      y: values[index],
      reason: texts[why],
    })),
    labels: column === 1 ? { x: "1/ε", y, group: "dimension" } : { x: "dimension", y, group: "ε" },
    slope: slopes[index],
    meaning,
  });
  return [
    cost(
      0,
      "relaxation time",
      "the exponent. The relaxation time is the iterations in which the start's effect shrinks " +
        "by a factor of e, so it is the cost without its logarithm.",
    ),
    cost(1, "iterations", "that of the whole cost, with its logarithm."),
  ];
}

function legend(shown) {
  const drawn = shown.flatMap((view) => view.points.filter(isDrawn));
  if (!drawn.length) return [];
  const dots = [...colours(shown[0].points)]
    .filter(([group]) => drawn.some((point) => point.group === group))
    .map(([group, colour]) =>
      html("span", {}, html("i", { style: `background: ${colour}` }), `${group}`),
    );
  const key =
    "Filled points entered the fit; hollow ones did not. Each line has the fitted slope, " +
    "and passes through the mean of its colour's filled points.";
  return [html("span", {}, shown[0].labels.group), ...dots, html("br", {}), key];
}

function showFit(address) {
  const isWanted = (fit) => address === `#fit-${fit.index}`;
  const line = lines.find((each) => each.fits.some(isWanted));
  if (!line) return dialog.close();
  const column = line.fits.findIndex(isWanted);
  const shown = views(line, column);
  const quantity = ["bias against the step", "cost against ε", "cost against the dimension"];
  const details = line.fits[column].details.map(([name, text]) =>
    html("div", {}, html("dt", {}, texts[name]), html("dd", {}, texts[text])),
  );
  dialog.querySelector("h3").textContent = `${line.title}: ${quantity[column]}`;
  dialog.querySelector("#plots").replaceChildren(...shown.map(plot));
  dialog.querySelector("#legend").replaceChildren(...legend(shown));
  dialog.querySelector("dl").replaceChildren(...details);
  if (!dialog.open) dialog.showModal();
}

// Following the link would move the keyboard's focus, to which closing the dialog returns.
document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#fit-"]');
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  history.pushState(null, "", link.hash);
  showFit(link.hash);
});
dialog.addEventListener("close", () => {
  if (!dialog.open && location.hash.startsWith("#fit-")) {
    history.replaceState(null, "", location.href.split("#")[0]);
  }
});
addEventListener("hashchange", () => showFit(location.hash));
showFit(location.hash);
