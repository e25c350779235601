/** The lines of the accuracy chart. Each has its own dash, so that the chart reads without colour. */

import { token } from "../dom.js";

/**
 * @typedef {"seconds" | "cost" | "answer_count"} Axis
 * @typedef {Record<string, any>} Row
 * @typedef {object} Curve
 * @property {Row[]} points
 * @property {Record<Axis, Row[]>} rivals Labels alone, for each point's cost.
 * @property {Row[]} projection
 * @property {boolean} balanced
 * @property {number} audit_count
 * @property {number} test_count
 * @property {number | null} baseline
 * @property {number | null} target
 * @property {string} currency
 *
 * @typedef {object} Series
 * @property {string} name
 * @property {string} colour
 * @property {number[]} x
 * @property {number[]} y
 * @property {number[]} dash Lengths of stroke and gap, in pixels.
 * @property {[number[], number[]]} [band] The lower and upper edge.
 * @property {string[]} [symbols]
 * @property {string[]} [notes] For each point's hover text.
 */

const RIVALS = [
  { key: "active_labels", name: "Labels alone, chosen by the model", colour: "--series-3", dash: [12, 4, 2, 4] },
  { key: "random_labels", name: "Labels alone, at random", colour: "--series-2", dash: [7, 5] },
];

/** @type {(share: number) => string} */
export const percent = (share) => `${(share * 100).toFixed(0)}%`;

/**
 * Without audit labels or test images, held-out pairs are all there is to draw.
 * @param {Curve} curve
 */
export function measureOf(curve) {
  const newest = curve.points.at(-1);
  if ((newest?.accuracy ?? newest?.test_accuracy) == null) return { key: "pair_accuracy", name: "Held-out pair accuracy" };
  return curve.balanced ? { key: "balanced_accuracy", name: "Balanced accuracy" } : { key: "accuracy", name: "Accuracy" };
}

/**
 * The project's own line first.
 * @param {Curve} curve
 * @param {Axis} axis
 * @returns {Series[]}
 */
export function seriesOf(curve, axis) {
  const { key } = measureOf(curve);
  const all = curve.points.map((point, index) => /** @type {Row} */ ({ ...point, ...curve.rivals[axis][index] }));
  // Of versions that cost the same, such as those made during an import, the last one stands.
  const points = all.filter((point, index) => point[axis] !== null && point[axis] !== all[index + 1]?.[axis]);
  const own = ownSeries(points, axis, key, curve.audit_count);
  if (key === "pair_accuracy") return [own];
  const measured = [own, ownSeries(points, axis, `test_${key}`, curve.test_count)].filter((series) => series.x.length);

  const rivals = RIVALS.map(({ key, name, colour, dash }) => {
    const reached = points.filter((point) => point[key] !== null);
    return { name, colour: token(colour), dash, x: column(reached, axis), y: column(reached, key) };
  });
  const ahead = curve.projection.filter((row) => row[axis] !== null);
  /** @type {Series} */
  const forecast = {
    name: "Forecast and its range",
    colour: own.colour,
    dash: [2, 4],
    x: column(ahead, axis),
    y: column(ahead, "middle"),
    band: [column(ahead, "low"), column(ahead, "high")],
    notes: ahead.map((row) => ` (${percent(row.low)} to ${percent(row.high)})`),
  };
  return [...measured, ...[forecast, ...rivals].filter((series) => series.x.length > 1)];
}

/**
 * @param {Row[]} all
 * @param {Axis} axis
 * @param {string} key
 * @param {number} fullCount The labels that a version can be scored on today.
 * @returns {Series}
 */
function ownSeries(all, axis, key, fullCount) {
  const points = all.filter((point) => point[key] !== null);
  const tested = key.startsWith("test_");
  const count = tested ? "test_count" : "audit_count";
  const audited = key !== "pair_accuracy";
  /** @type {(point: Row) => boolean} */
  const partial = (point) => audited && point[count] < fullCount;
  /** @type {(point: Row) => string} */
  const note = (point) =>
    (audited ? ` (${percent(point[`${key}_low`])} to ${percent(point[`${key}_high`])})` : "") +
    `<br>${point.kind === "deep" ? "Deep version" : "Version"} ${point.number}` +
    (partial(point) ? `, on only ${point[count]} ${tested ? "test images" : "audit labels"}` : "");
  return {
    name: audited ? `On ${tested ? "the test" : "these"} images, with its 95% interval` : "This project",
    colour: token(tested ? "--series-4" : "--series-1"),
    dash: tested ? [9, 3] : [],
    x: column(points, axis),
    y: column(points, key),
    band: audited ? [column(points, `${key}_low`), column(points, `${key}_high`)] : undefined,
    symbols: points.map((point) => (point.kind === "deep" ? "diamond" : "circle") + (partial(point) ? "-open" : "")),
    notes: points.map(note),
  };
}

/** @type {(rows: Row[], key: string) => number[]} */
const column = (rows, key) => rows.map((row) => row[key]);

/**
 * @param {Series} series
 * @param {number} unit What 1 on the horizontal axis stands for.
 * @returns {object[]}
 */
export function tracesOf({ name, colour, dash, y, band, symbols, notes, ...series }, unit) {
  const x = series.x.map((value) => value / unit);
  const line = {
    x,
    y,
    mode: symbols ? "lines+markers" : "lines",
    line: { color: colour, width: symbols ? 2.5 : 2, dash: dash.map((length) => `${length}px`).join(",") || "solid" },
    marker: { symbol: symbols, size: symbols?.map((symbol) => (symbol.startsWith("diamond") ? 11 : 6)), opacity: 1, line: { width: 0 } },
    cliponaxis: false, // A model from the class names alone sits on the axis.
    text: notes ?? "",
    hovertemplate: `${name.replace(/, with.*| and its.*/, "")}: <b>%{y:.0%}</b>${notes ? "%{text}" : ""}<extra></extra>`,
  };
  if (!band) return [line];
  const [low, high] = band;
  if (x.length === 1) {
    return [{ ...line, error_y: { array: [high[0] - y[0]], arrayminus: [y[0] - low[0]], color: colour } }];
  }
  const outline = { x: [...x, ...x.toReversed()], y: [...high, ...low.toReversed()] };
  const fillcolor = colour + (symbols ? "2e" : "1a");
  return [{ ...outline, mode: "none", fill: "toself", fillcolor, hoverinfo: "skip" }, line];
}
