/** plotly.js in the app's colours. It is fetched when the first chart is drawn. */

import { el, fill, token } from "../dom.js";

/** @type {Promise<unknown> | undefined} */
let loading;

function loadPlotly() {
  loading ??= new Promise((onload, onerror) => {
    const src = new URL("../../plotly/plotly.min.js", import.meta.url).href;
    document.head.append(el("script", { src, onload, onerror }));
  });
  return loading;
}

/**
 * Draw or update a chart. `layout.xaxis` and `layout.yaxis` add to the theme's.
 * @param {HTMLElement} box
 * @param {object[]} traces
 * @param {Record<string, any>} layout
 */
export async function drawChart(box, traces, layout) {
  const first = !box.classList.contains("js-plotly-plot");
  if (first) fill(box, el("div", { class: "state loading" }));
  try {
    await loadPlotly();
  } catch {
    loading = undefined;
    fill(box, el("div", { class: "state failed" }, el("p", {}, "The chart did not load. Reload the page.")));
    return;
  }
  box.querySelector(".state")?.remove();
  const axis = {
    automargin: true,
    fixedrange: true,
    zeroline: false,
    gridcolor: token("--border"),
    linecolor: token("--border-strong"),
  };
  const themed = {
    font: { family: token("--font"), size: 13, color: token("--muted") },
    hoverlabel: { bgcolor: token("--surface"), bordercolor: token("--border-strong"), font: { color: token("--text") } },
    margin: { t: 12, r: 12, b: 8, l: 8, pad: 4 },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    showlegend: false,
    dragmode: false,
    ...layout,
    xaxis: { ...axis, showgrid: false, showline: true, ...layout.xaxis, title: titled(layout.xaxis) },
    yaxis: { ...axis, showline: false, ...layout.yaxis, title: titled(layout.yaxis) },
  };
  await Plotly.react(box, traces, themed, { displayModeBar: false, responsive: true });
}

/** @type {(axis?: {title?: object}) => object} */
const titled = (axis) => ({ standoff: 14, font: { size: 13 }, ...axis?.title });

/**
 * Draw now, and again when the system changes between light and dark.
 * @param {() => unknown} draw
 */
export function drawInTheme(draw) {
  draw();
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
}
