/** Draws the map: a dot for each image, class names on their clusters, thumbnails once there is room. */

import { token } from "../dom.js";

/**
 * @typedef {{id: number, x: number, y: number, classId: number | null}} Point
 * @typedef {{name: string, colour: string, x: number, y: number, size: number}} Cluster
 * @typedef {{point: Point, x: number, y: number}} Spot A point's place on the canvas.
 */

const THUMBNAIL = 44;
const THUMBNAILS_UP_TO = 200;
const CACHED_THUMBNAILS = 1500;

/** @type {(id: number) => string} */
export const thumbnailUrl = (id) => `/images/${id}/thumbnail`;

export class Painter {
  /** @type {Point[]} */
  points = [];
  /** @type {Map<number | null, Cluster>} */
  clusters = new Map();
  /** @type {Spot[]} What is in view. */
  spots = [];
  /** @type {number | null} The class that stands out. */
  highlight = null;
  /** @type {Map<number, HTMLImageElement>} */
  #thumbnails = new Map();

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} loaded Called when a thumbnail arrives.
   */
  constructor(canvas, loaded) {
    this.canvas = canvas;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.loaded = loaded;
  }

  /**
   * @param {Point[]} points
   * @param {Record<string, string>} names
   */
  show(points, names) {
    this.points = points;
    this.clusters = findClusters(points, names);
    if (!this.clusters.has(this.highlight)) this.highlight = null;
  }

  /** @param {ReturnType<import("./viewport.js").Viewport["transform"]>} transform */
  paint({ left, top, scaleX, scaleY }) {
    const { canvas, context } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    /** @type {(at: {x: number, y: number}) => {x: number, y: number}} */
    const place = ({ x, y }) => ({ x: left + x * scaleX, y: top + y * scaleY });
    this.spots = this.points
      .map((point) => ({ point, ...place(point) }))
      .filter(
        ({ x, y }) =>
          x > -THUMBNAIL && y > -THUMBNAIL && x < width + THUMBNAIL && y < height + THUMBNAIL,
      );
    this.#paintSpots();
    this.#paintNames(place);
  }

  #paintSpots() {
    const { context, spots, highlight } = this;
    const radius = Math.min(5, Math.max(1.5, 140 / Math.sqrt(spots.length)));
    const grey = token("--border-strong");
    const faded =
      highlight === null ? [] : spots.filter(({ point }) => point.classId !== highlight);
    const clear =
      highlight === null ? spots : spots.filter(({ point }) => point.classId === highlight);
    context.globalAlpha = 0.2;
    context.fillStyle = grey;
    for (const spot of faded) this.#paintDot(spot, radius);
    context.globalAlpha = 1;
    for (const spot of clear) {
      context.fillStyle = this.clusters.get(spot.point.classId)?.colour ?? grey;
      const image = spots.length <= THUMBNAILS_UP_TO ? this.#thumbnail(spot.point.id) : null;
      if (image?.naturalWidth) this.#paintThumbnail(spot, image);
      else this.#paintDot(spot, radius);
    }
  }

  /**
   * @param {Spot} spot
   * @param {number} radius
   */
  #paintDot({ x, y }, radius) {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.context.fill();
  }

  /**
   * @param {Spot} spot
   * @param {HTMLImageElement} image
   */
  #paintThumbnail({ x, y }, image) {
    const scale = THUMBNAIL / Math.max(image.naturalWidth, image.naturalHeight);
    const [width, height] = [image.naturalWidth * scale, image.naturalHeight * scale];
    this.context.fillRect(x - width / 2 - 2, y - height / 2 - 2, width + 4, height + 4);
    this.context.drawImage(image, x - width / 2, y - height / 2, width, height);
  }

  /**
   * Names make the map readable without colour. Larger classes win where names would overlap.
   * @param {(at: Cluster) => {x: number, y: number}} place
   */
  #paintNames(place) {
    const { context, highlight } = this;
    const width = this.canvas.clientWidth;
    Object.assign(context, {
      font: `600 13px ${token("--font")}`,
      textAlign: "center",
      textBaseline: "middle",
    });
    Object.assign(context, {
      lineWidth: 5,
      lineJoin: "round",
      strokeStyle: token("--bg"),
      fillStyle: token("--text"),
    });
    /** @type {{x: number, y: number, half: number}[]} */
    const taken = [];
    for (const [classId, cluster] of this.clusters) {
      const { x: anchor, y } = place(cluster);
      if (anchor < 0 || anchor > width) continue;
      const half = context.measureText(cluster.name).width / 2 + 6;
      const x = Math.max(half, Math.min(anchor, width - half));
      const overlaps = taken.some(
        (other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 20,
      );
      if (overlaps || (highlight !== null && classId !== highlight)) continue;
      taken.push({ x, y, half });
      context.strokeText(cluster.name, x, y);
      context.fillText(cluster.name, x, y);
    }
  }

  /** @param {number} id */
  #thumbnail(id) {
    if (this.#thumbnails.size > CACHED_THUMBNAILS) this.#thumbnails.clear();
    if (!this.#thumbnails.has(id)) {
      this.#thumbnails.set(
        id,
        Object.assign(new Image(), { onload: this.loaded, src: thumbnailUrl(id) }),
      );
    }
    return this.#thumbnails.get(id);
  }
}

/**
 * Each class's colour and the member nearest its middle, the largest class first.
 * @param {Point[]} points
 * @param {Record<string, string>} names
 * @returns {Map<number | null, Cluster>}
 */
function findClusters(points, names) {
  /** @type {Map<number, Point[]>} */
  const members = new Map(Object.keys(names).map((id) => [Number(id), []]));
  for (const point of points) if (point.classId !== null) members.get(point.classId)?.push(point);
  /** @type {(values: number[]) => number} */
  const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
  const clusters = [...members].flatMap(([id, own], index) => {
    if (!own.length) return [];
    const middle = { x: median(own.map(({ x }) => x)), y: median(own.map(({ y }) => y)) };
    /** @type {(point: Point) => number} */
    const distance = ({ x, y }) => Math.hypot(x - middle.x, y - middle.y);
    const { x, y } = own.reduce((best, point) => (distance(point) < distance(best) ? point : best));
    // Steps of the golden angle keep any number of hues apart.
    const colour = `oklch(${[0.6, 0.72][index % 2]} 0.15 ${(265 + index * 137.5) % 360})`;
    return [{ id, name: names[id], colour, x, y, size: own.length }];
  });
  return new Map(clusters.sort((a, b) => b.size - a.size).map((cluster) => [cluster.id, cluster]));
}
