// A table of the class `sortable` sorts by a cell's data-value, or else by its text.
// Numbers come before words. Blanks, and rows of the class `total`, stay last either way.
for (const table of document.querySelectorAll("table.sortable")) {
  const header = table.rows[0];
  table.createTHead().append(header);
  const body = table.tBodies[0] ?? table.createTBody();
  const rows = [...body.rows].filter((row) => !row.matches(".total"));
  const totals = [...body.rows].filter((row) => row.matches(".total"));
  const collator = new Intl.Collator("en", {numeric: true});

  const valueIn = (row, column) => {
    let end = 0;
    const cell = [...row.cells].find((each) => (end += each.colSpan) > column);
    const text = cell?.colSpan === 1 ? (cell.dataset.value ?? cell.textContent).trim() : "";
    return text === "" ? null : Number.isNaN(Number(text)) ? text : Number(text);
  };
  const kind = (value) => (value === null ? 2 : typeof value === "string" ? 1 : 0);
  const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);

  [...header.cells].forEach((title, column) => {
    if (!title.textContent.trim()) return;
    const button = document.createElement("button");
    button.append(...title.childNodes);
    title.append(button);
    title.addEventListener("click", () => {
      const sign = title.ariaSort === "ascending" ? -1 : 1;
      for (const other of header.cells) other.removeAttribute("aria-sort");
      title.ariaSort = sign > 0 ? "ascending" : "descending";
      const keyed = rows.map((row) => [valueIn(row, column), row]);
      keyed.sort(([a], [b]) => kind(a) - kind(b) || sign * compare(a, b));
      body.replaceChildren(); // Taking rows out one by one is slow in a long table.
      body.append(...keyed.map(([, row]) => row), ...totals);
    });
  });

  if (body.rows.length > {{ rows_at_first }}) {
    const more = document.createElement("button");
    more.className = "more";
    more.textContent = `These are the first {{ rows_at_first }} rows. Show all ${rows.length.toLocaleString("en")}`;
    more.addEventListener("click", () => {
      table.classList.add("in-full");
      more.remove();
    });
    table.after(more);
  }
}
