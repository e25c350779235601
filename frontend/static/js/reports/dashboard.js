/** The dashboard: its chart, the choice of axis, and staying up to date. */

import { el, fill, find, pageData, token } from "../dom.js";
import { drawChart, drawInTheme } from "./chart.js";
import { measureOf, percent, seriesOf, tracesOf } from "./curve.js";
import { keepLive } from "../live.js";

/** @import { Axis, Curve, Series } from "./curve.js" */

const buttons = [...document.querySelectorAll("button[data-axis]")].filter((each) => each instanceof HTMLButtonElement);
/** @type {Axis | undefined} */
let chosen;
let drawn = "";

for (const button of buttons) {
  button.addEventListener("click", () => {
    chosen = /** @type {Axis} */ (button.dataset.axis);
    draw();
  });
}
drawInTheme(draw);
keepLive({ onChange: draw });

function draw() {
  const present = document.getElementById("curve-data") !== null;
  for (const part of ["#curve-header", "#curve", "#curve-key"]) find(part).hidden = !present;
  if (!present) return;
  /** @type {Curve} */
  const curve = pageData("curve-data");
  const axis = showAxes(curve);
  // Redrawing an unchanged chart would close its hover label.
  const state = JSON.stringify([curve, axis, token("--text")]);
  if (state === drawn) return;
  drawn = state;

  const series = seriesOf(curve, axis);
  const efforts = series.flatMap((each) => each.x);
  const room = efforts.length === 1 ? 2 : 1.02;
  const { unit, xaxis } = horizontalAxis(axis, room * Math.max(...efforts), curve.currency);
  const traces = series.toReversed().flatMap((each) => tracesOf(each, unit));
  const hover = { hovermode: "x unified", legend: { traceorder: "reversed" } };
  drawChart(find("#curve"), traces, { xaxis, ...hover, ...verticalAxis(curve, series) });
  fill(find("#curve-key"), series.map(keyEntry));
}

/**
 * Offer the axes that are known, and return the one to draw.
 * @param {Curve} curve
 * @returns {Axis}
 */
function showAxes(curve) {
  const newest = curve.points.at(-1) ?? {};
  const axis = chosen && newest[chosen] ? chosen : newest.seconds ? "seconds" : "answer_count";
  for (const button of buttons) {
    button.disabled = !newest[button.dataset.axis ?? ""];
    button.title = button.disabled ? "Not known for these answers" : "";
    button.setAttribute("aria-pressed", String(button.dataset.axis === axis));
  }
  find("#curve-csv", HTMLAnchorElement).search = `axis=${axis}`;
  return axis;
}

/**
 * @param {Axis} axis
 * @param {number} most
 * @param {string} currency
 */
function horizontalAxis(axis, most, currency) {
  const [unit, word] = most > 3 * 3600 ? [3600, "hours"] : most > 180 ? [60, "minutes"] : [1, "seconds"];
  const { text, ...format } = {
    seconds: { text: `Annotator time (${word})`, unifiedhovertitle: { text: `%{x:,.1f} ${word}` } },
    // plotly.js reads labels as markup.
    cost: { text: "Cost", hoverformat: ",.2f", tickprefix: currency.replaceAll("<", "&lt;") },
    answer_count: { text: "Answers", hoverformat: ",d", tickformat: ",~f" },
  }[axis];
  const scale = axis === "seconds" ? unit : 1;
  const range = [0, most / scale || 1];
  return { unit: scale, xaxis: { title: { text }, range, showspikes: false, ...format } };
}

/**
 * The scale, with the target and the score of guessing as labelled rules.
 * @param {Curve} curve
 * @param {Series[]} series
 */
function verticalAxis(curve, series) {
  const measure = measureOf(curve);
  const pairs = measure.key === "pair_accuracy";
  const guessing = pairs ? 0.5 : (curve.baseline ?? 0);
  const rules = [{ y: guessing, text: `Guessing: ${percent(guessing)}`, x: 1 }];
  const target = pairs ? null : curve.target;
  if (target) rules.push({ y: target, text: `Target: ${+(target * 100).toFixed(1)}%`, x: 0 });
  const lowest = Math.min(...rules.map((rule) => rule.y), ...series.flatMap((each) => each.band?.[0] ?? each.y));
  const line = { color: token("--muted"), width: 1 };
  return {
    yaxis: { title: { text: measure.name }, tickformat: ".0%", range: [Math.max(0, lowest - 0.03), 1.015] },
    shapes: rules.map(({ y }) => ({ type: "line", xref: "paper", x0: 0, x1: 1, y0: y, y1: y, line })),
    annotations: rules.map((rule) => ({ ...rule, xref: "paper", yanchor: rule.y > 0.95 ? "top" : "bottom", showarrow: false })),
  };
}

/** @param {Series} series */
function keyEntry({ name, colour, dash, band, symbols }) {
  const sample = svg("svg", { "aria-hidden": "true" });
  if (band) sample.append(svg("rect", { width: 30, height: 14, fill: colour, opacity: symbols ? 0.18 : 0.1 }));
  sample.append(svg("path", { d: "M0 7H30", stroke: colour, "stroke-width": 2, "stroke-dasharray": dash.join(" ") }));
  if (symbols) sample.append(svg("circle", { cx: 15, cy: 7, r: 3, fill: colour }));
  const marks = [
    symbols?.some((symbol) => symbol.startsWith("diamond")) && " · ◆ deep training",
    symbols?.some((symbol) => symbol.endsWith("-open")) && " · ○ scored on fewer labels",
  ];
  return el("li", {}, sample, name, marks);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}
