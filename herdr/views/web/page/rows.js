// A row of `pane.screen` as elements.

import { element } from "./dom.js";

const LONG_GAP = /( {12,})/;
const RULE = /^[\u2500-\u259f]{12,}$/;
const BORDER = /^[│┃║]$/;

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
    run.classList.toggle("rule", RULE.test(text));
    run.style.width = `${columns}ch`;
  }
  return run;
}

export function drawRow(runs, looks) {
  const row = element("div", "line", ...runs.map(([look, ...rest]) => drawRun(looks[look], ...rest)));
  row.classList.toggle("blank", !row.textContent.trim());
  // For wrapped rows: what spanned the pane's width should span the page's.
  const padding = runs.findLastIndex(([, text]) => LONG_GAP.test(text));
  const fill = looks[runs[padding]?.[0]]?.background;
  if (fill !== undefined) row.style.setProperty("--fill", colour(fill));
  const last = [...row.children].findLast((run) => run.textContent.trim());
  const after = [...row.children].slice(Math.max(padding, [...row.children].indexOf(last)) + 1);
  for (const run of after) run.classList.add("margin");
  const isFar = last?.previousElementSibling?.textContent.match(LONG_GAP);
  if (isFar && BORDER.test(last.textContent)) last.classList.add("border");
  return row;
}
