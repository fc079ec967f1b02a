--- A source for specs of hooks: text rows as a file "t.csv" would give them, from line 2 on.
local Flow = require "lm.flow"

--- `lines({ "id", "name" }, { { "1", "a" }, { "2", false } })`. With `bare`, there is no raw slot.
return function(header, rows, bare)
  local columns, records = {}, {}
  for i, name in ipairs(header) do
    columns[i] = { name = name, type = "text" }
  end
  for at, row in ipairs(rows) do
    local record, cells = { [1] = at + 1, [2] = "t.csv" }, {}
    for i, name in ipairs(header) do
      record[name], cells[i] = row[i] or nil, row[i] or ""
    end
    record[3], records[at] = table.concat(cells, ","), record
  end
  for i, type in ipairs { "bigint", "text", "text" } do
    columns[#header + i] = { name = i, type = type }
  end
  local flow = Flow.of_rows("t.csv", columns, records)
  flow.columns = { table.unpack(flow.columns, 1, #header) }
  flow.hidden = { line = #header + 1, file = #header + 2, raw = not bare and #header + 3 or nil }
  return flow
end
