// A row of `pane.screen` as elements.

import { element } from "./dom.js";

const LONG_GAP = /( {12,})/;

function colour(value) {
  if (Array.isArray(value)) return `rgb(${value})`;
  if (value < 16) return `var(--ansi-${value})`;
  if (value >= 232) return colour(Array(3).fill(8 + (value - 232) * 10));
  const levels = [36, 6, 1].map((place) => Math.floor((value - 16) / place) % 6);
  return colour(levels.map((level) => level && 55 + level * 40));
}

function drawRun({ foreground, background, attributes = [], link = "" }, text, columns) {
  const isLink = /^https?:\/\//i.test(link);
  const run = element(isLink ? "a" : "span", attributes.join(" "));
  if (isLink) Object.assign(run, { href: link, title: link, target: "_blank", rel: "noreferrer" });
  if (foreground !== undefined) run.style.setProperty("--ink", colour(foreground));
  if (background !== undefined) run.style.setProperty("--paper", colour(background));
  if (/^[ -~]*$/.test(text)) {
    run.append(...text.split(LONG_GAP).map((part, at) => (at % 2 ? element("i", "gap", part) : part)));
  } else {
    run.append(text);
    run.classList.add("cells");
    run.style.width = `${columns}ch`;
  }
  return run;
}

export function drawRow(runs, looks) {
  const row = element("div", "line", ...runs.map(([look, ...rest]) => drawRun(looks[look], ...rest)));
  row.classList.toggle("blank", !row.textContent.trim());
  return row;
}
