/** The files that were dropped or chosen, each with its path. */

/** @typedef {{path: string, file: File}} Picked */

/**
 * Everything in a drop, folders and all. Call it during the event: the items vanish after it.
 * @param {DataTransfer} transfer
 * @returns {Promise<Picked[]>}
 */
export async function droppedFiles(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    return entry ? filesUnder(entry) : chosenFiles(file ? [file] : []);
  });
  return (await Promise.all(found)).flat();
}

/**
 * @param {Iterable<File>} files
 * @returns {Picked[]}
 */
export function chosenFiles(files) {
  const picked = [...files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
  return picked.filter(({ path }) => !path.split("/").some(isHidden));
}

/**
 * A name for the import: the folder or file that was picked, where there is only one.
 * @param {Picked[]} picked
 */
export function nameOf(picked) {
  const [first, ...others] = new Set(picked.map(({ path }) => path.split("/")[0]));
  return others.length ? `${first} and ${others.length.toLocaleString("en-GB")} more` : (first ?? "");
}

/**
 * The server passes over hidden files, so they need not travel.
 * @param {string} name
 */
function isHidden(name) {
  return name.startsWith(".");
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Picked[]>}
 */
async function filesUnder(entry) {
  if (isHidden(entry.name)) return [];
  if (entry.isFile) {
    const source = /** @type {FileSystemFileEntry} */ (entry);
    /** @type {File} */
    const file = await new Promise((resolve) => source.file(resolve, () => resolve(new File([], entry.name))));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  // Chromium hands over a folder's entries a hundred at a time.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return found.flat();
    found.push(...(await Promise.all(entries.map(filesUnder))));
  }
}
