function sortKey(cell) {
  if (!("value" in cell.dataset)) return cell.textContent;
  return cell.dataset.value === "" ? null : Number(cell.dataset.value);
}

function compare(first, second) {
  if (typeof first === "number" && typeof second === "number") return first - second;
  return String(first).localeCompare(String(second), undefined, { numeric: true });
}

for (const heading of document.querySelectorAll(".sortable th")) {
  heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const rows = [...body.rows].map((row) => [sortKey(row.cells[heading.cellIndex]), row]);
    // Cells without a figure stay last in both directions.
    rows.sort(([a], [b]) => (a === null) - (b === null) || sign * compare(a, b));
    body.append(...rows.map(([, row]) => row));
  });
}

for (const form of document.querySelectorAll(".slider")) {
  const counts = JSON.parse(form.dataset.counts);
  const costs = JSON.parse(form.dataset.costs);
  const [, positives, others] = counts.at(-1);
  const percent = (part, whole) => `${(100 * part / whole).toFixed(1)}%`;
  const update = () => {
    const threshold = form.querySelector("input").valueAsNumber;
    const [, hits, alarms] = counts.findLast(([reached]) => reached >= threshold) ?? [0, 0, 0];
    const cells = { hits, misses: positives - hits, alarms, refusals: others - alarms };
    for (const [name, count] of Object.entries(cells)) form.elements[name].value = Number(count.toFixed(2));
    const cost = Object.values(cells).reduce((sum, count, at) => sum + count * costs[at], 0) / (positives + others);
    form.elements.shown.value = form.elements.argument.value = threshold;
    const picked = Number((hits + alarms).toFixed(2));
    form.elements.summary.value = [
      `It picks ${picked} of ${Number((positives + others).toFixed(2))} rows (${percent(picked, positives + others)}).`,
      `${percent(hits, positives)} of the class is found.`,
      picked ? `${percent(hits, hits + alarms)} of the rows picked are of it.` : "",
      `${percent(cells.misses + alarms, positives + others)} of all rows are wrong.`,
      costs.length ? `The mean cost is ${cost.toFixed(3)}.` : "",
    ].join(" ");
  };
  form.addEventListener("input", update);
  // Both put a value into the slider without an input event, and only after their own.
  form.addEventListener("reset", () => setTimeout(update));
  addEventListener("pageshow", () => setTimeout(update));
  update();
}

addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("details")) details.open = true;
});
