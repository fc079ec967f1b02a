// One row beside the source rows that it was made from.

const conflictsOf = (details) => new Map(details.conflicts.map(({ column, values }) => [column, values]));

function cell(column, content, isDisputed) {
  const className = `${isNumber(column) ? "number" : ""} ${isDisputed ? "disputed" : ""}`;
  return el("td", { className }, content, isDisputed && el("span", { className: "unseen" }, " (disputed)"));
}

const heading = (text, scope) => el("th", { scope }, text);

function sideBySide(columns, row, details) {
  const conflicts = conflictsOf(details);
  const lines = columns.map((column) => {
    const { name } = column;
    const given = details.sources.map((source) => {
      if (!Object.hasOwn(source.row, name)) return el("td", { className: "lacking" });
      return cell({}, textOf(source.row[name]), conflicts.has(name) && source.row[name] != null);
    });
    return el("tr", {}, heading(titleOf(column), "row"), el("td", { className: "result" }, textOf(row[name])), given);
  });
  const titles = ["Column", "Result", ...details.sources.map((source) => source.src)];
  const head = el("thead", {}, el("tr", {}, titles.map((title) => heading(title, "col"))));
  return el("div", { className: "scroll", tabIndex: 0 }, el("table", {}, head, el("tbody", {}, lines)));
}

// The disagreements that the source rows above do not show: those of lookups, and of sources out of sight.
function otherDisputes(columns, details) {
  const shown = new Set(details.sources.map((source) => source.src));
  const others = details.conflicts.filter(({ values }) => details.more || values.some(({ src }) => !shown.has(src)));
  return others.map(({ column, values }) => [
    el("h3", {}, `${titleOf(columns.find(({ name }) => name === column))} could be`),
    el("ul", {}, values.map(({ src, value }) => line(value ?? "(empty)", src))),
  ]);
}

function showSources(about, row, details) {
  const key = about.key.map((name) => textOf(row[name])).filter(Boolean);
  fill(byId("sources-title"), [about.name, ...key].join(" · "));
  fill(byId("sources-body"),
    sideBySide(about.columns, row, details),
    details.more > 0 && el("p", { className: "quiet" }, `It has ${counted(details.more, "more source row")}.`),
    otherDisputes(about.columns, details));
  byId("sources").showModal();
}

byId("close").onclick = () => byId("sources").close();
