// The report, as tiles and bars. Floats only size the bars; every figure shown is the report's own.

const MOST_COLUMNS = 12;
const MOST_TOTALS = 4;

function showTiles(table, report) {
  const { rows, has_conflicts } = table.about;
  const tile = (name, count, note, tone = "") =>
    el("div", { className: `card ${Number(count) ? tone : ""}` }, el("dt", {}, name), el("dd", {}, grouped(count)),
      el("dd", { className: "quiet" }, note));
  fill(byId("tiles"),
    tile("Rows", rows, report ? `from ${counted(report.sources.length, "source")}` : ""),
    report && tile("In every source", report.in_all, `of ${counted(report.keys, "key")}`),
    has_conflicts && tile("Disputed", table.disputed, "conflicts and ambiguous lookups", "warn"),
    report && tile("Open", report.open, "disputed, missing or repeated", "warn"));
}

function piece(tone, share) {
  const span = el("span", { className: tone });
  span.style.width = `${100 * share}%`;
  return span;
}

// `parts` are [tone, amount], each drawn as its share of `whole`.
function stack(parts, whole) {
  const drawn = parts.filter(([, amount]) => amount > 0).map(([tone, amount]) => piece(tone, amount / whole));
  return el("div", { className: "stack", ariaHidden: "true" }, drawn);
}

const line = (name, figure, drawing) =>
  el("li", {}, el("span", { className: "name" }, name), el("span", { className: "figure" }, figure), drawing);

const folded = (summary, content) => el("details", {}, el("summary", {}, summary), content);

function chart(title, legend, ...content) {
  const keys = Object.entries(legend).map(([tone, text]) => el("span", {}, el("i", { className: tone }), text));
  return el("section", { className: "card" }, el("h2", {}, title), el("p", { className: "legend quiet" }, keys), content);
}

// "3 missing, 1 repeated", without the figures that are zero.
const notes = (figures) =>
  Object.entries(figures).filter(([, count]) => Number(count)).map(([what, count]) => `${grouped(count)} ${what}`);

function coverageChart({ sources, lookups, keys, rows }) {
  const ofSources = sources.map((one) => {
    const odd = notes({ "only here": one.only, missing: one.missing, repeated: one.duplicates, keyless: one.keyless });
    const parts = [["good", one.keys - one.only], ["other", one.only], ["absent", one.missing]];
    return line(one.source, odd.join(", ") || "has every key", stack(parts, keys));
  });
  const ofLookups = lookups.map(({ table, missed, ambiguous }) => {
    const parts = [["good", rows - missed - ambiguous], ["clash", ambiguous], ["absent", missed]];
    return line(`${table} (lookup)`, notes({ missed, ambiguous }).join(", ") || "none missed", stack(parts, rows));
  });
  const legend = { good: "matched", other: "only here", absent: "missing" };
  if (lookups.some(({ ambiguous }) => Number(ambiguous))) legend.clash = "ambiguous";
  return chart("What each source has", legend, el("ul", {}, ofSources, ofLookups));
}

// The columns with the most conflicts come first.
function agreementChart(columns) {
  const compared = columns.filter((one) => Number(one.compared)).sort((a, b) => b.conflicts - a.conflicts);
  const lines = compared.map(({ column, compared, equal, accepted, conflicts }) => {
    const share = Math.floor((1000 * (compared - conflicts)) / compared) / 10;
    const figure = `${share}% agree${Number(conflicts) ? `, ${counted(conflicts, "conflict")}` : ""}`;
    return line(column, figure, stack([["good", equal], ["other", accepted], ["clash", conflicts]], compared));
  });
  const rest = lines.splice(MOST_COLUMNS);
  const more = rest[0] && folded(counted(rest.length, "more column"), el("ul", {}, rest));
  const legend = { good: "equal", other: "accepted by a rule", clash: "in conflict" };
  return lines[0] && chart("How far they agree", legend, el("ul", {}, lines), more);
}

const signed = (amount) => (Number(amount) > 0 ? "+" : "") + grouped(amount);

function totalChart(total, base) {
  const titles = {
    missing: `not in ${total.source}`,
    extra: `not in ${base.source}`,
    duplicates: "repeated rows",
    empty: "empty values",
    conflicts: "conflicts",
    accepted: "accepted differences",
  };
  const causes = Object.keys(titles).filter((cause) => Number(total[cause]));
  const largest = Math.max(...causes.map((cause) => Math.abs(total[cause])));
  const lines = causes.map((cause) => {
    const tone = `${cause === "conflicts" ? "clash" : "good"} ${total[cause] < 0 ? "less" : "more"}`;
    const bar = piece(tone, Math.abs(total[cause]) / largest / 2);
    return line(titles[cause], signed(total[cause]), el("div", { className: "swing", ariaHidden: "true" }, bar));
  });
  const sum = (one) => line(one.source, grouped(one.total));
  const difference = el("ul", { className: "sum" }, line("Difference", signed(total.difference)));
  return chart(`Total of ${total.column}`, {}, el("ul", {}, sum(base), sum(total)), difference, el("ul", {}, lines));
}

function showCharts(about, report) {
  if (!report) {
    const lines = (about.conflicts ?? []).map(({ column, rows }) =>
      line(column, counted(rows, "row"), stack([["clash", rows]], about.rows)));
    return fill(byId("charts"), lines[0] && chart("Conflicts by column", {}, el("ul", {}, lines)));
  }
  const baseOf = ({ column }) => report.totals.find((total) => total.column === column);
  const differs = (total) => total.difference !== "0";
  const compared = report.totals.filter((total) => total.difference != null).sort((a, b) => differs(b) - differs(a));
  const totals = compared.map((total) => totalChart(total, baseOf(total)));
  const rest = totals.splice(MOST_TOTALS);
  const more = rest[0] && folded(counted(rest.length, "more total"), el("div", { className: "cards" }, rest));
  fill(byId("charts"), coverageChart(report), agreementChart(report.columns), totals, more);
}
