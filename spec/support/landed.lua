--- Lands a source through hooks with no store, and returns what came out as plain strings.
local land = require "lm.land.land"
local lm = require "lm"

--- `landed { from = lm.csv(path), hooks = {...} }` gives `{ columns, rows, rejects, account }`.
--- A column reads "name:type", and a row is a list of printed cells with false for null.
--- `flow` stands in for the source.
return function(fields, flow)
  fields.name, fields.from = "t", fields.from or { _as = "source" }
  local result = { columns = {}, rows = {}, rejects = {}, notes = {} }
  local context = { connector = lm.connector(fields), seen = {}, saw = {}, skipped = 0 }
  function context.notify(note)
    table.insert(result.notes, note)
  end
  function context.reject(batch)
    local rejects = require("lm.store.rejects").list(batch)
    table.move(rejects, 1, #rejects, #result.rejects + 1, result.rejects)
  end
  local rows, account = land(context, flow)
  for batch in rows:batches() do
    local done = #result.rows
    for i, column in ipairs(rows.columns) do
      local cells = batch:printed(column.slot)
      for row = 1, batch:size() do
        result.rows[done + row] = result.rows[done + row] or {}
        result.rows[done + row][i] = cells[row] or false
      end
    end
  end
  for i, column in ipairs(rows.columns) do
    result.columns[i] = column.name .. ":" .. column.type
  end
  result.account = account()
  return result
end
