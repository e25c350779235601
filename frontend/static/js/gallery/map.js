/** The map page: loads the points, and shows the image under the pointer. */

import { describe, get } from "../api.js";
import { counted, el, fill, find } from "../dom.js";
import { Painter, thumbnailUrl } from "./painter.js";
import { Viewport } from "./viewport.js";

const REACH = 24;

const map = find("#map");
const canvas = find("#map canvas", HTMLCanvasElement);
const peek = find("#peek", HTMLAnchorElement);
const note = find("#map-note");

/** @param {{total: number, image_ids: number[], x: number[], y: number[], class_ids: (number | null)[], class_names: Record<string, string>}} data */
function show(data) {
  const points = data.image_ids.map((id, row) => ({
    id,
    x: data.x[row],
    y: data.y[row],
    classId: data.class_ids[row],
  }));
  let frame = 0;
  const repaint = () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => painter.paint(viewport.transform()));
  };
  const painter = new Painter(canvas, points, data.class_names, repaint);
  const viewport = new Viewport(canvas, () => {
    peek.hidden = true;
    repaint();
  });
  new ResizeObserver(repaint).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
  for (const button of document.querySelectorAll("button[data-zoom]")) {
    button.addEventListener("click", () =>
      viewport.zoomBy(Number(button.getAttribute("data-zoom"))),
    );
  }
  offerHighlights(painter, repaint);
  followPointer(painter, viewport);
  const sample =
    points.length < data.total ? `A random ${points.length.toLocaleString("en-GB")} of ` : "";
  note.textContent = `${sample}${counted(data.total, "image")}. Scroll or pinch to zoom, drag to move, and choose an image to open it.`;
}

/**
 * @param {Painter} painter
 * @param {() => void} repaint
 */
function offerHighlights(painter, repaint) {
  const select = find("#highlight", HTMLSelectElement);
  const byName = [...painter.clusters].sort(([, a], [, b]) => a.name.localeCompare(b.name));
  select.append(...byName.map(([id, { name }]) => el("option", { value: id }, name)));
  select.addEventListener("change", () => {
    painter.highlight = select.value ? Number(select.value) : null;
    repaint();
  });
}

/**
 * A mouse peeks by hovering and opens by clicking. A finger peeks by tapping, then taps the peek.
 * @param {Painter} painter
 * @param {Viewport} viewport
 */
function followPointer(painter, viewport) {
  canvas.addEventListener("pointermove", (event) => event.buttons || peekAt(event, painter));
  canvas.addEventListener(
    "pointerleave",
    (event) => event.pointerType === "mouse" && (peek.hidden = true),
  );
  canvas.addEventListener("click", (event) => {
    if (viewport.dragged) return;
    peekAt(event, painter);
    if (!peek.hidden && matchMedia("(hover: hover)").matches) peek.click();
  });
}

/**
 * @param {MouseEvent} event
 * @param {Painter} painter
 */
function peekAt({ offsetX, offsetY }, painter) {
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

try {
  show(await get(map.dataset.source ?? ""));
} catch (error) {
  note.className = "notice error";
  note.textContent = `The map did not load. ${describe(error)} Reload the page to try again.`;
}
