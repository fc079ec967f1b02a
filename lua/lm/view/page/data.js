// Where a table comes from: the page itself, or the server. Both give
// { about, disputed, report(), rows(query) }, for a query
// { conditions, words, disputed, sort, offset, limit } and an answer { total, rows, details }.

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function embeddedTable(data) {
  const { columns, zone } = data.about;
  const all = data.rows.map((row, i) => ({ row, details: data.details[i] }));

  function meets({ conditions, words, disputed }) {
    const tests = conditions.map((condition) => [condition.column.name, testFor(condition, zone)]);
    const sought = plain(words).split(/\s+/).filter(Boolean);
    const holdsWords = (row) => {
      const text = plain(columns.map((column) => textOf(row[column.name])).join("\n"));
      return sought.every((word) => text.includes(word));
    };
    return ({ row, details }) =>
      (!disputed || details.conflicts.length > 0) &&
      tests.every(([name, test]) => test(row[name])) &&
      (!sought.length || holdsWords(row));
  }

  // Nulls come last either way.
  function ordering({ column, falling }) {
    const compare = comparerFor(column);
    return (one, other) => {
      const [a, b] = [one.row[column.name], other.row[column.name]];
      if (a == null || b == null) return (a == null) - (b == null);
      return compare(textOf(a), textOf(b)) * (falling ? -1 : 1);
    };
  }

  return {
    about: data.about,
    disputed: data.counts.disputed,
    findsWords: true,
    report: async () => data.report,
    async rows(query) {
      const found = all.filter(meets(query));
      if (query.sort) found.sort(ordering(query.sort));
      const shown = found.slice(query.offset, query.offset + query.limit);
      return { total: found.length, rows: shown.map((one) => one.row), details: shown.map((one) => one.details) };
    },
  };
}

// Takes the token out of the address, so that it is not copied or bookmarked, and keeps it for this tab.
function takeToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) {
    sessionStorage.setItem("token", given);
    history.replaceState(null, "", "/");
  }
  return sessionStorage.getItem("token");
}

async function ask(path, parameters = []) {
  const token = takeToken();
  if (!token) throw new Error("Open the whole link that lm serve printed; it holds a token.");
  const address = `/api/${path}?${new URLSearchParams(parameters)}`;
  const response = await fetch(address, { headers: { Authorization: `Bearer ${token}` } }).catch(() => {
    throw new Error("The server does not answer. Is lm serve still running?");
  });
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw Object.assign(new Error(answer.error), { status: response.status });
  return answer;
}

async function liveTable(listed) {
  const path = `entities/${encodeURIComponent(listed.table)}`;
  const about = await ask(path);
  return {
    about,
    disputed: about.has_conflicts ? (await ask(`${path}/conflicts`, [["limit", 0]])).total : 0,
    // A token that may not see the sources gets the page without the report.
    report: async () =>
      listed.kind === "entity" &&
      ask(`${path}/report`).catch((failure) => (failure.status === 403 ? null : Promise.reject(failure))),
    rows({ conditions, disputed, sort, offset, limit }) {
      const parameters = Object.entries({ offset, limit, details: true });
      for (const { column, operator, value } of conditions) parameters.push(["filter", column.name + operator + value]);
      if (disputed) parameters.push(["filter", "_conflicts!="]);
      if (sort) parameters.push(["sort", (sort.falling ? "-" : "") + sort.column.name]);
      return ask(`${path}/rows`, parameters);
    },
  };
}
