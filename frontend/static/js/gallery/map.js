/** The map page: keeps the points up to date, and shows the image under the pointer. */

import { describe, get } from "../api.js";
import { counted, el, fill, find } from "../dom.js";
import { poll } from "../poll.js";
import { Painter, thumbnailUrl } from "./painter.js";
import { Viewport } from "./viewport.js";

const REACH = 24;
const INTERVAL_MS = 10_000;

const map = find("#map");
const canvas = find("#map canvas", HTMLCanvasElement);
const peek = find("#peek", HTMLAnchorElement);
const note = find("#map-note");
const select = find("#highlight", HTMLSelectElement);

let frame = 0;
let shown = "";
const painter = new Painter(canvas, repaint);
const viewport = new Viewport(canvas, () => {
  peek.hidden = true;
  repaint();
});

new ResizeObserver(repaint).observe(canvas);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
for (const button of document.querySelectorAll("button[data-zoom]")) {
  button.addEventListener("click", () => viewport.zoomBy(Number(button.getAttribute("data-zoom"))));
}
select.addEventListener("change", () => {
  painter.highlight = select.value ? Number(select.value) : null;
  repaint();
});
followPointer();
poll(async () => show(await get(map.dataset.source ?? "")), INTERVAL_MS, showFailure);

function repaint() {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(() => painter.paint(viewport.transform()));
}

/**
 * The zoom and the highlight stay as they are.
 * @param {{total: number, drawing: boolean, image_ids: number[], x: number[], y: number[], class_ids: (number | null)[], class_names: Record<string, string>}} data
 */
function show(data) {
  const state = JSON.stringify(data);
  if (state === shown) return;
  shown = state;
  const points = data.image_ids.map((id, row) => ({
    id,
    x: data.x[row],
    y: data.y[row],
    classId: data.class_ids[row],
  }));
  painter.show(points, data.class_names);
  peek.hidden = true;
  peek.removeAttribute("href"); // So that its class is read again.
  offerHighlights();
  repaint();
  const sample =
    points.length < data.total ? `A random ${points.length.toLocaleString("en-GB")} of ` : "";
  const coming = data.drawing ? " A newer map is being drawn." : "";
  note.className = "muted small";
  note.textContent = `${sample}${counted(data.total, "image")}. Scroll or pinch to zoom, drag to move, and choose an image to open it.${coming}`;
}

/** @param {unknown} error */
function showFailure(error) {
  shown = "";
  note.className = "notice error";
  note.textContent = `The map could not be fetched. ${describe(error)} Trying again…`;
}

function offerHighlights() {
  const byName = [...painter.clusters].sort(([, a], [, b]) => a.name.localeCompare(b.name));
  const options = byName.map(([id, { name }]) => el("option", { value: id }, name));
  const [everyClass, ...offered] = select.options;
  // Replacing them would close the list while somebody chooses from it.
  const same = options.every((option, place) => option.isEqualNode(offered[place] ?? null));
  if (!same || options.length !== offered.length) select.replaceChildren(everyClass, ...options);
  select.value = String(painter.highlight ?? "");
}

/** A mouse peeks by hovering and opens by clicking. A finger peeks by tapping, then taps the peek. */
function followPointer() {
  canvas.addEventListener("pointermove", (event) => event.buttons || peekAt(event));
  canvas.addEventListener(
    "pointerleave",
    (event) => event.pointerType === "mouse" && (peek.hidden = true),
  );
  canvas.addEventListener("click", (event) => {
    if (viewport.dragged) return;
    peekAt(event);
    if (!peek.hidden && matchMedia("(hover: hover)").matches) peek.click();
  });
}

/** @param {MouseEvent} event */
function peekAt({ offsetX, offsetY }) {
  let [nearest, shortest] = [/** @type {import("./painter.js").Point | null} */ (null), REACH];
  for (const { point, x, y } of painter.spots) {
    const distance = Math.hypot(x - offsetX, y - offsetY);
    if (distance < shortest) [nearest, shortest] = [point, distance];
  }
  peek.hidden = !nearest;
  canvas.style.cursor = nearest ? "pointer" : "";
  if (!nearest) return;
  const href = `${map.dataset.gallery}${nearest.id}/`;
  if (peek.getAttribute("href") !== href) {
    peek.href = href;
    const name = painter.clusters.get(nearest.classId)?.name ?? "No class yet";
    fill(
      peek,
      el("img", { class: "thumb", src: thumbnailUrl(nearest.id), alt: "" }),
      el("span", { class: "truncate" }, name),
    );
  }
  peek.style.left = `${offsetX < canvas.clientWidth / 2 ? offsetX + 16 : offsetX - peek.offsetWidth - 16}px`;
  peek.style.top = `${offsetY < canvas.clientHeight / 2 ? offsetY + 16 : offsetY - peek.offsetHeight - 16}px`;
}
