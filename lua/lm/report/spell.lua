--- A report as text for people, as JSON, and as rows.
local Flow = require "lm.flow"
local names = require "lm.names"
local write = require "lm.core.write"

local spell = {}

local SUMMARY = { "rows", "keys", "in_all", "keyless", "open" }

--- Each list in a report: the fields that say what an item is about, then its figures.
local SECTIONS = {
  { name = "sources", about = 1, "source", "rows", "keys", "only", "missing", "duplicates", "keyless" },
  { name = "columns", about = 1, "column", "compared", "equal", "accepted", "conflicts" },
  { name = "lookups", about = 1, "table", "missed", "ambiguous" },
  {
    name = "totals",
    about = 2,
    "column",
    "source",
    "total",
    "difference",
    "missing",
    "extra",
    "duplicates",
    "empty",
    "conflicts",
    "accepted",
  },
}

local HEADINGS = { table = "lookup" }

--- Rounded down, so that 100% means no conflict at all.
---@param column lm.ColumnReport
---@return string?
local function agreement(column)
  local tenths = column.compared > 0 and 1000 * (column.compared - column.conflicts) // column.compared
  return tenths and ("%d.%d%%"):format(tenths // 10, tenths % 10) or nil
end

---@param section table
---@param items table[]
---@return string
local function block(section, items)
  local grid = { {} }
  for at, field in ipairs(section) do
    grid[1][at] = (HEADINGS[field] or field):upper()
  end
  grid[1][#section + 1] = section.name == "columns" and "AGREEMENT" or nil
  for i, item in ipairs(items) do
    grid[1 + i] = { [#section + 1] = section.name == "columns" and agreement(item) or nil }
    for at, field in ipairs(section) do
      grid[1 + i][at] = item[field] and tostring(item[field])
    end
  end
  return require("lm.write.table").align(grid, #grid[1])
end

---@param report lm.EntityReport
---@return string text With its final line end.
function spell.text(report)
  local blocks = {
    ("%s: %s, %s in every source, %s\n"):format(
      write.display(report.entity),
      names.count(report.rows, "row"),
      names.count(report.in_all, "key"),
      names.count(report.open, "open row")
    ),
  }
  for _, section in ipairs(SECTIONS) do
    blocks[#blocks + 1] = report[section.name][1] and block(section, report[section.name])
  end
  return table.concat(blocks, "\n")
end

---@param item table
---@param fields string[]
---@return string[]
local function json_members(item, fields)
  local members = {}
  for i, field in ipairs(fields) do
    members[i] = ('"%s": %s'):format(field, item[field] and write.json_string(tostring(item[field])) or "null")
  end
  return members
end

--- One object. As everywhere in lm's JSON, a value is a string or null.
---@param report lm.EntityReport
---@return string text With its final line end.
function spell.json(report)
  local members = json_members(report, { "entity", table.unpack(SUMMARY) })
  for _, section in ipairs(SECTIONS) do
    local items = {}
    for i, item in ipairs(report[section.name]) do
      items[i] = ("\n    {%s}"):format(table.concat(json_members(item, section), ", "))
    end
    members[#members + 1] = ('"%s": [%s%s]'):format(section.name, table.concat(items, ","), items[1] and "\n  " or "")
  end
  return ("{\n  %s\n}\n"):format(table.concat(members, ",\n  "))
end

--- One row for each figure.
---@param report lm.EntityReport
---@return lm.Flow
function spell.flow(report)
  local rows, columns = {}, {}
  for i, measure in ipairs(SUMMARY) do
    rows[i] = { section = "entity", measure = measure, value = report[measure] }
  end
  for _, section in ipairs(SECTIONS) do
    for _, item in ipairs(report[section.name]) do
      for at = section.about + 1, #section do
        local row = { section = section.name, column = item.column, table = item.source or item.table }
        row.measure, row.value = section[at], item[section[at]]
        rows[#rows + 1] = row.value and row
      end
    end
  end
  for i, name in ipairs { "section", "column", "table", "measure", "value" } do
    columns[i] = { name = name, type = name == "value" and "numeric" or "text" }
  end
  return Flow.of_rows(report.entity, columns, rows)
end

return spell
