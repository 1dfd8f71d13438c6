// One plot of a fit, whose points can be read by pointer, touch and keyboard.
const frame = { left: 62, right: 346, top: 8, bottom: 228 };

function fill(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const short = (value) =>
  value >= 1e-3 && value < 1e5
    ? `${+value.toPrecision(3)}`
    : value.toExponential(2).replace(/\.?0*e\+?/, "e");

// A logarithmic axis between two pixel positions.
function axis(values, from, to) {
  const logs = values.map(Math.log10);
  const padding = Math.max(0.06 * (Math.max(...logs) - Math.min(...logs)), 0.2);
  const [low, high] = [Math.min(...logs) - padding, Math.max(...logs) + padding];
  const ticks = [];
  const stride = Math.ceil((high - low) / 5);
  for (let power = Math.floor(low); power <= high; power += stride) {
    ticks.push(...(high - low < 1.7 ? [1, 2, 5] : [1]).map((digit) => digit * 10 ** power));
  }
  return {
    at: (value) => from + ((to - from) * (Math.log10(value) - low)) / (high - low),
    ticks: ticks.filter((tick) => tick >= 10 ** low && tick <= 10 ** high),
  };
}

// From blue to orange, which most readers can tell apart.
function colours(points) {
  const groups = [...new Set(points.map((point) => point.group))].sort((a, b) => a - b);
  const share = (index) => (100 * index) / Math.max(groups.length - 1, 1);
  const colour = (index) => `color-mix(in oklch, var(--last) ${share(index)}%, var(--first))`;
  return new Map(groups.map((group, index) => [group, colour(index)]));
}

function grid(x, y, labels) {
  const { left, right, top, bottom } = frame;
  const rule = (x1, x2, y1, y2) => svg("line", { x1, x2, y1, y2, class: "rule" });
  const text = (words, place, anchor = "middle") =>
    svg("text", { transform: `translate${place}`, "text-anchor": anchor }, words);
  return [
    ...x.ticks.map((tick) => rule(x.at(tick), x.at(tick), top, bottom)),
    ...y.ticks.map((tick) => rule(left, right, y.at(tick), y.at(tick))),
    ...x.ticks.map((tick) => text(short(tick), `(${x.at(tick)} ${bottom + 16})`)),
    ...y.ticks.map((tick) => text(short(tick), `(${left - 4} ${y.at(tick) + 4})`, "end")),
    svg("path", { d: `M${left} ${top}V${bottom}H${right}`, class: "frame" }),
    text(labels.x, `(${(left + right) / 2} ${bottom + 35})`),
    text(labels.y, `(11 ${(top + bottom) / 2}) rotate(-90)`),
  ];
}

const isDrawn = (point) => point.x > 0 && point.y > 0;
const counted = (points) => `${points.length} ${points.length === 1 ? "point" : "points"}`;

function place(point, labels) {
  const values = ["group", "x", "y"].filter((name) => point[name] !== null);
  return values.map((name) => `${labels[name]} ${short(point[name])}`).join(", ");
}

function picture({ points, labels, slope }) {
  const drawn = points.filter(isDrawn).sort((a, b) => a.group - b.group || a.x - b.x);
  const x = axis(drawn.map((point) => point.x), frame.left, frame.right);
  const y = axis(drawn.map((point) => point.y), frame.bottom, frame.top);
  const about = `${labels.y} against ${labels.x}. The arrow keys go from point to point.`;
  const access = { tabindex: 0, role: "application", "aria-label": about };
  const canvas = svg("svg", { viewBox: "0 0 366 270", ...access }, ...grid(x, y, labels));
  const palette = colours(points);
  for (const [group, colour] of palette) {
    const used = drawn.filter((point) => point.group === group && !point.reason);
    if (slope === null || used.length < 2) continue;
    const level = mean(used.map((point) => Math.log(point.y) - slope * Math.log(point.x)));
    const ends = [used[0].x, used.at(-1).x];
    const [x1, x2] = ends.map(x.at);
    const [y1, y2] = ends.map((end) => y.at(Math.exp(level) * end ** slope));
    canvas.append(svg("line", { class: "fit", x1, x2, y1, y2, style: `stroke: ${colour}` }));
  }
  const dots = drawn.map((point) => {
    const colour = palette.get(point.group);
    const style = `stroke: ${colour}; fill: ${point.reason ? "transparent" : colour}`;
    const where = { cx: x.at(point.x), cy: y.at(point.y), r: 3 };
    return svg("circle", { ...where, class: point.reason ? "left-out" : "used", style });
  });
  canvas.append(...dots);
  return [canvas, readout(canvas, dots, drawn, labels)];
}

// A finger is wider than a dot, so the nearest one is chosen.
function readout(canvas, dots, points, labels) {
  const output = html("output", {}, "Tap a point, or use the arrow keys on the plot, to read it.");
  let chosen = -1;
  const choose = (index) => {
    chosen = index;
    dots.forEach((dot, at) => dot.classList.toggle("chosen", at === index));
    const { reason } = points[index];
    const fate = reason ? `Left out of the fit. ${reason}` : "In the fit.";
    output.textContent = `At ${place(points[index], labels)}. ${fate}`;
  };
  const point = (event) => {
    const gaps = dots
      .map((dot) => dot.getBoundingClientRect())
      .map((box) => [box.x + box.width / 2, box.y + box.height / 2])
      .map(([x, y]) => Math.hypot(x - event.clientX, y - event.clientY));
    choose(gaps.indexOf(Math.min(...gaps)));
  };
  canvas.addEventListener("pointerdown", point);
  canvas.addEventListener("pointermove", point);
  canvas.addEventListener("keydown", (event) => {
    const move = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (!move) return;
    event.preventDefault();
    choose((Math.max(chosen + move, -1) + dots.length) % dots.length);
  });
  return output;
}

// Each reason with its count, which opens to its points.
function reasons(points, labels, fate) {
  const sentences = [...new Set(points.map((point) => point.reason))];
  return sentences.map((reason) => {
    const own = points.filter((point) => point.reason === reason);
    const why = reason || "The fit used the other plot's value; this one has none above zero.";
    const summary = html("summary", {}, html("b", {}, `${counted(own)} ${fate}. `), why);
    const items = own.map((point) => html("li", {}, place(point, labels)));
    return html("details", {}, summary, html("ul", {}, ...items));
  });
}

function plot(view) {
  const { points, labels, slope, meaning } = view;
  const drawn = points.filter(isDrawn);
  const hollow = drawn.filter((point) => point.reason);
  const fitted = slope === null ? "No slope is given." : `Slope ${slope.toFixed(2)}: ${meaning}`;
  const total = `${counted(drawn)} drawn: ${drawn.length - hollow.length} filled, ${hollow.length} hollow.`;
  return html(
    "figure",
    {},
    ...(drawn.length ? picture(view) : []),
    html("p", {}, drawn.length ? `${fitted} ${total}` : `There is no point to draw of ${labels.y}.`),
    ...reasons(hollow, labels, "hollow, left out"),
    ...reasons(points.filter((point) => !isDrawn(point)), labels, "not drawn"),
  );
}
