--- What a format makes of rows.
local Flow = require "lm.flow"
local deliver = require "lm.write.deliver"

--- `written("csv", { "id", "n bigint" }, { { "a", 1 } })` gives the bytes, and what was counted.
return function(format, headings, lines, options)
  local columns, rows = {}, {}
  for i, heading in ipairs(headings) do
    local name, type = heading:match "^(%S+) (.+)$"
    columns[i] = { name = name or heading, type = type or "text" }
  end
  for i, line in ipairs(lines) do
    rows[i] = {}
    for j, column in ipairs(columns) do
      rows[i][column.name] = line[j]
    end
  end
  local file <close> = assert(io.tmpfile())
  local counted = deliver.stream(Flow.of_rows("t", columns, rows), format, file, options)
  file:seek "set"
  return file:read "a", counted
end
