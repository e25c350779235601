/** The shapes that the annotation screen's modules pass between them. */

/**
 * @typedef {object} LeasedQuestion
 * @property {number} id
 * @property {string} kind
 * @property {{id: number, url: string}[]} images In a grid, the first is the reference.
 * @property {string[][]} [companions] For each image, thumbnails of others of its individual.
 * @property {number} revision The last one that the server saw from this person.
 * @property {string[]} suggestions For a label, the names of its likeliest classes, best first.
 *
 * @typedef {LeasedQuestion & {pictures: import("./picture.js").Picture[]}} Question
 *
 * @typedef {{same: boolean} | {classes: string[]} | {not_classes: string[]} | {matches: number[]}
 *   | {unusable: number[]} | {unsure: true} | {skip: true}} Answer
 *
 * @typedef {object} Choice One of the large buttons under the images.
 * @property {string} label
 * @property {string} key
 * @property {() => void} run
 * @property {boolean} [disabled]
 *
 * @typedef {object} TextEntry A view's text field, and which keys belong to it.
 * @property {HTMLInputElement} field
 * @property {(character: string) => boolean} takes Whether it is text, so that a command needs Alt.
 * @property {boolean} takesLetters Every letter is text.
 * @property {boolean} spelling A name is under way.
 * @property {() => void} focusIfNeeded
 *
 * @typedef {object} View What is on the stage, and what can be done with it.
 * @property {HTMLElement} element
 * @property {() => string} prompt
 * @property {() => Choice[]} choices At most three.
 * @property {(key: string) => boolean} [press] Handles a key of its own; true if it did.
 * @property {() => void} [unusable] Marks an image, or asks which.
 * @property {() => void} [mounted]
 * @property {TextEntry} [entry]
 *
 * @typedef {object} Host What a view may ask of the screen.
 * @property {(answer: Answer, words: string) => void} answer `words` say what Undo would undo.
 * @property {() => void} redraw Reads the view's prompt and choices again.
 * @property {Choice} unsure
 * @property {import("./server.js").ImageClass[]} classes Empty unless the kind needs them.
 * @property {Map<string, import("./server.js").ImageClass>} keys Their number keys.
 * @property {Answer} [undone] The answer that Undo has just taken back, to start from.
 * @property {boolean} allowNew Whether an answer may add a class.
 *
 * @typedef {{view: (question: Question, host: Host) => View, needsClasses: boolean}} Kind
 */

export {};
