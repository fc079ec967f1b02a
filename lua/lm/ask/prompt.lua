--- What a model is told, and what is taken from its answer. It is told of no row.
local typed = require "lm.sql.typed"

local prompt = {}

local RULES = [[
Answer the user's question with one SQLite SELECT statement over the tables below. Reply with the statement alone.
If the tables cannot answer it, reply with one short sentence that says why.

- numeric values are exact decimals. Arithmetic, sum, avg and round work on them. Dividing two bigints truncates.
- Write dates as '2026-07-04' and times as '2026-07-04T14:30:00Z'. A date equals every time of its day in the table's
  zone. date() and strftime() read a time in that zone.
- You cannot see the rows, so match text loosely, as with lower(x) LIKE '%%word%%'.
- Prefer an entity to the tables that it is made from. Its _conflicts is '{}' unless its sources disagree.
- It is now %s.
]]

---@param ... string?
---@return string
local function remark(...)
  local given = {}
  for i = 1, select("#", ...) do
    given[#given + 1] = select(i, ...)
  end
  return given[1] and " -- " .. table.concat(given, "; "):gsub("%s+", " ") or ""
end

---@param schemas lm.TableSchema[]
---@param catalog lm.Catalog
---@return string
function prompt.describe(schemas, catalog)
  local lines = { RULES:format(os.date "!%Y-%m-%dT%H:%M:%SZ") }
  for _, described in ipairs(schemas) do
    local zone = "zone " .. (catalog:table(described.table).zone or "UTC")
    local about = remark(described.kind .. " " .. described.name, zone, described.description)
    lines[#lines + 1] = ("TABLE %s%s"):format(typed.name(described.table), about)
    for _, column in ipairs(described.columns) do
      lines[#lines + 1] = ("  %s %s%s"):format(
        typed.name(column.name),
        column.type,
        remark(column.label, column.description)
      )
    end
  end
  return table.concat(lines, "\n")
end

--- The statement in an answer, without the thoughts and the fence that models put around it.
---@param answer string
---@return string
function prompt.statement(answer)
  local _, thought = answer:find("</think>", 1, true)
  answer = answer:sub((thought or 0) + 1)
  answer = answer:match "```[%w ]*\r?\n(.-)```" or answer
  return answer:match "%S.*%S" or ""
end

return prompt
