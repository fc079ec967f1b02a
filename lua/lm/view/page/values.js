// Values as lm spells them, compared as lm compares them. A number never becomes a float.

const isNumber = (column) => column.type === "numeric" || column.type === "bigint";
const titleOf = (column) => column.label ?? column.name;
const textOf = (value) => (Array.isArray(value) ? value.join(", ") : (value ?? ""));
const grouped = (number) => String(number).replace(/\d+/, (whole) => BigInt(whole).toLocaleString("en"));
const counted = (count, noun) => `${grouped(count)} ${noun}${Number(count) === 1 ? "" : "s"}`;

function compareDecimals(a, b) {
  const [one, other] = [a, b].map((text) => text.split("."));
  const places = Math.max(one[1]?.length ?? 0, other[1]?.length ?? 0);
  const scaled = ([whole, fraction = ""]) => BigInt(whole + fraction.padEnd(places, "0"));
  return Math.sign(Number(scaled(one) - scaled(other)));
}

// By code point, which is the order of UTF-8's bytes.
function compareTexts(a, b) {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

// A time's digits, to the microsecond. lm spells every time in UTC.
const momentOf = (time) => time.replace(/(Z|\+00(:00)?)$/, "").replace(/\D/g, "").padEnd(20, "0");

function comparerFor(column) {
  if (column.type === "timestamp") return (a, b) => compareTexts(momentOf(a), momentOf(b));
  return isNumber(column) ? compareDecimals : compareTexts;
}

// What someone typed under a column's heading, as a condition.
function parseFilter(column, typed) {
  const [, operator = "~", value] = typed.trim().match(/^(!=|<=|>=|=|<|>|~)?\s*(.*)$/s);
  return value || operator.match(/^!?=$/) ? { column, operator, value } : null;
}

const SPELLINGS = {
  numeric: [/^-?\d+(\.\d+)?$/, "a number such as 1234.5"],
  bigint: [/^-?\d+(\.\d+)?$/, "a number such as 1234"],
  date: [/^\d{4}-\d\d-\d\d$/, "a date such as 2026-07-01"],
  timestamp: [/^\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d(\.\d{1,6})?(Z|\+00(:00)?))?$/, "a date such as 2026-07-01"],
  boolean: [/^(true|false)$/, "true or false"],
};

const HOLDS = {
  "=": (order) => order === 0,
  "!=": (order) => order !== 0,
  "<": (order) => order < 0,
  "<=": (order) => order <= 0,
  ">": (order) => order > 0,
  ">=": (order) => order >= 0,
};

// A function that tells how a cell stands to `value`. A date stands for its whole day in `zone`.
function orderAgainst(column, value, zone) {
  const [spelling, advice] = SPELLINGS[column.type] ?? [/^/];
  if (!spelling.test(value)) throw new Error(`${titleOf(column)}: got "${value}"; use ${advice}`);
  if (column.type !== "timestamp" || value.length > 10) return (cell) => comparerFor(column)(cell, value);
  const days = new Intl.DateTimeFormat("sv", { timeZone: zone ?? "UTC", dateStyle: "short" });
  return (cell) => compareTexts(days.format(new Date(`${cell.slice(0, 10)}T${cell.slice(11, 19)}Z`)), value);
}

// A function that tells whether a cell meets a condition.
function testFor({ column, operator, value }, zone) {
  if (value === "") return (cell) => (cell == null) === (operator === "=");
  if (operator === "~") return (cell) => textOf(cell).toLowerCase().includes(value.toLowerCase());
  const order = orderAgainst(column, value, zone);
  const items = (cell) => [cell ?? []].flat().filter((item) => item != null);
  return (cell) => items(cell).some((item) => HOLDS[operator](order(item)));
}
