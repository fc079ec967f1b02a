// Shows the table that is in the page, or else those that the server has.

let current;

async function show(table) {
  const { about } = (current = table);
  document.title = about.name;
  fill(byId("name"), about.name);
  say("description", about.description);
  say("failure");
  showTiles(table);
  showCharts(about);
  await showTable(table);
  const report = await table.report();
  if (report && current === table) {
    showTiles(table, report);
    showCharts(about, report);
  }
}

function leftOut({ rows, total, disputed, disputed_kept }) {
  if (rows === total) return null;
  const lost = disputed - disputed_kept;
  const fate = lost ? `${grouped(lost)} of them disputed` : "none of them disputed";
  const kept = `This page holds ${grouped(rows)} of ${counted(total, "row")}${disputed ? ", the disputed ones first" : ""}.`;
  return `${kept} It leaves out ${grouped(total - rows)}, ${fate}. The figures above count them all.`;
}

async function showEmbedded(data) {
  say("left-out", leftOut(data.counts));
  say("made", `Made by lm on ${data.made}${data.filtered ? ", from the rows that met a filter" : ""}.`);
  await show(embeddedTable(data));
}

async function showLive() {
  const listed = await ask("entities");
  if (!listed[0]) throw new Error("There are no tables yet.");
  const picker = fill(byId("tables"), listed.map(({ name, kind }) => el("option", {}, `${name} (${kind})`)));
  const choose = async () => {
    const chosen = picker.selectedIndex;
    const table = await liveTable(listed[chosen]);
    if (chosen === picker.selectedIndex) await show(table);
  };
  picker.hidden = listed.length === 1;
  picker.onchange = () => choose().catch(fail);
  await choose();
}

const fail = (failure) => say("failure", failure.message);
const embedded = JSON.parse(byId("data").textContent);
const start = () => (embedded ? showEmbedded(embedded) : showLive()).catch(fail);

// A new link to the same port changes only what follows "#".
window.onhashchange = start;
start();
