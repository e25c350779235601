/** The list of versions, and one version's page with its loss curves. */

import { pageData, token } from "../dom.js";
import { drawChart, drawInTheme } from "./chart.js";
import { keepLive } from "../live.js";

drawInTheme(drawLosses);
keepLive();

function drawLosses() {
  for (const box of document.querySelectorAll("[data-loss]")) {
    if (!(box instanceof HTMLElement)) continue;
    /** @type {number[]} */
    const y = pageData("losses")[box.dataset.loss ?? ""];
    const trace = {
      x0: 1,
      y,
      mode: y.length > 30 ? "lines" : "lines+markers",
      line: { color: token("--series-1") },
      hovertemplate: "Step %{x}: %{y:.4~g}<extra></extra>",
    };
    const xaxis = { title: { text: "Step" }, dtick: y.length < 8 ? 1 : undefined };
    drawChart(box, [trace], { xaxis, yaxis: { title: { text: "Loss" } } });
  }
}
