// The table of rows, with its sorting, filters and pages.

const PAGE_ROWS = 50;
const TYPING_MS = 200;

let latest = 0; // The number of the last query. An answer to an earlier one is dropped.
let typing; // The timer of a query that waits for a pause in typing.

function rowOf(about, row, details) {
  const conflicts = conflictsOf(details);
  const cells = about.columns.map((column, i) => {
    const text = textOf(row[column.name]);
    const content = i === 0 ? el("button", { ariaHasPopup: "dialog" }, text || "(empty)") : text;
    return cell(column, content, conflicts.has(column.name));
  });
  // A click that ends a selection is someone copying text.
  const onclick = ({ detail }) => (detail > 0 && String(getSelection())) || showSources(about, row, details);
  return el("tr", { onclick }, cells);
}

function showRows(about, { offset }, { total, rows, details }) {
  const none = el("tr", {}, el("td", { colSpan: about.columns.length, className: "quiet" }, "No rows."));
  fill(byId("grid").tBodies[0], rows[0] ? rows.map((row, i) => rowOf(about, row, details[i])) : none);
  const range = `${grouped(offset + 1)}–${grouped(offset + rows.length)} of ${grouped(total)}`;
  fill(byId("count"), rows[0] ? range : "0 rows");
  byId("previous").ariaDisabled = offset === 0;
  byId("next").ariaDisabled = offset + rows.length >= total;
}

async function refresh(table, query) {
  const number = ++latest;
  byId("grid").ariaBusy = true;
  const answer = await table.rows(query).catch((failure) => failure);
  if (number !== latest) return;
  byId("grid").ariaBusy = false;
  say("refusal", answer.message);
  if (answer.rows) showRows(table.about, query, answer);
}

// A heading sorts upwards, then downwards, then not at all.
function sortingHeading(column, query, change) {
  const button = el("button", { title: column.description ?? column.type }, titleOf(column));
  const th = el("th", { scope: "col", className: isNumber(column) ? "number" : "" }, button);
  button.onclick = () => {
    const before = query.sort?.column === column && query.sort;
    const sort = before?.falling ? null : { column, falling: Boolean(before) };
    for (const other of th.parentNode.children) other.ariaSort = null;
    th.ariaSort = sort && (sort.falling ? "descending" : "ascending");
    change({ sort });
  };
  return th;
}

function showTable(table) {
  const { columns, has_conflicts } = table.about;
  const query = { conditions: [], words: "", disputed: false, sort: null, offset: 0, limit: PAGE_ROWS };
  const change = (changes) => refresh(table, { ...Object.assign(query, { offset: 0 }, changes) });

  clearTimeout(typing);
  const inputs = columns.map((column) =>
    el("input", { type: "search", size: 1, placeholder: "Filter", ariaLabel: `Filter ${titleOf(column)}` }));
  byId("rows").oninput = () => {
    const conditions = columns.map((column, i) => parseFilter(column, inputs[i].value)).filter(Boolean);
    const changes = { conditions, words: byId("words").value, disputed: byId("disputed").checked };
    clearTimeout(typing);
    byId("grid").ariaBusy = true;
    typing = setTimeout(change, TYPING_MS, changes);
  };
  for (const [id, step] of [["previous", -PAGE_ROWS], ["next", PAGE_ROWS]]) {
    byId(id).onclick = () => byId(id).ariaDisabled === "true" || change({ offset: Math.max(query.offset + step, 0) });
  }
  fill(byId("grid").tHead,
    el("tr", {}, columns.map((column) => sortingHeading(column, query, change))),
    el("tr", {}, inputs.map((input) => el("td", {}, input))));
  Object.assign(byId("words"), { hidden: !table.findsWords, value: "" });
  byId("disputed").checked = false;
  byId("only").hidden = !has_conflicts;
  byId("rows").hidden = false;
  return change({});
}

// The arrow keys move between rows.
byId("grid").tBodies[0].onkeydown = (event) => {
  const row = event.target.closest("tr");
  const neighbour = { ArrowDown: row.nextSibling, ArrowUp: row.previousSibling }[event.key];
  if (!neighbour) return;
  event.preventDefault();
  neighbour.querySelector("button").focus();
};
