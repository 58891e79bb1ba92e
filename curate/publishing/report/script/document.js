// DOM helpers. page.py concatenates the scripts into one module.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 */
function queryElement(selector, type) {
  const element = document.querySelector(selector);
  if (element instanceof type) return element;
  throw new Error(`no ${type.name} matches selector ${selector}`);
}

/** @param {string} id */
const getElement = (id) => queryElement(`#${id}`, HTMLElement);
/** @param {string} id */
const getInput = (id) => queryElement(`#${id}`, HTMLInputElement);
/** @param {string} id */
const getSelect = (id) => queryElement(`#${id}`, HTMLSelectElement);

/**
 * Data enters the DOM only through this function or `textContent`, so it is never parsed as HTML.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {number} value */
const formatNumber = (value) => String(value).replace(/\B(?=(\d{3})+$)/g, ",");

/**
 * The value of input `id`, normalised for use as a TSV cell.
 * @param {string} id
 */
const readInput = (id) => getInput(id).value.replace(/\s+/g, " ").trim().normalize("NFC");
