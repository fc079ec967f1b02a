--- Lays out what a build, an apply or a run did.
local write = require "lm.core.write"

local summary = {}

--- "1,000 rows"
---@param number integer
---@param noun string
---@return string
function summary.count(number, noun)
  local digits = tostring(number):reverse():gsub("(%d%d%d)%f[%d]", "%1,"):reverse()
  return ("%s %s%s"):format(digits, noun, number == 1 and "" or "s")
end

---@class lm.SummaryNode
---@field name string
---@field kind string
---@field table? string
---@field status "built"|"unchanged"|"declared"
---@field rows? integer
---@field facts? string[]

---@param node lm.SummaryNode
---@return string
local function outcome(node)
  if node.status ~= "built" or not node.rows then
    return node.status
  end
  return summary.count(node.rows, "row") .. (node.table and " in " .. node.table or "")
end

--- A line for each declaration, and its facts under it.
---@param result { nodes: lm.SummaryNode[] }
---@return string
function summary.render(result)
  local lines = {}
  for _, node in ipairs(result.nodes) do
    lines[#lines + 1] = write.display(("%s %s: %s"):format(node.kind, node.name, outcome(node))) .. "\n"
    for _, fact in ipairs(node.facts or {}) do
      lines[#lines + 1] = "  " .. write.display(fact) .. "\n"
    end
  end
  return table.concat(lines)
end

---@param result { nodes: lm.SummaryNode[], seconds: number }
---@param verb string
---@return string
local function last_line(result, verb)
  if verb == "validate" then
    return "No mistakes found.\n"
  end
  for _, node in ipairs(result.nodes) do
    if node.status ~= "unchanged" then
      return ("Done in %.2f s.\n"):format(result.seconds)
    end
  end
  return "Up to date: nothing changed.\n"
end

--- Prints a summary for people, or as rows if the user named another format.
---@param session lm.CliSession
---@param result { nodes: lm.SummaryNode[], seconds: number }
---@param verb "build"|"apply"|"validate"|"run"
function summary.show(session, result, verb)
  if not session:data_format() then
    session:print(summary.render(result) .. last_line(result, verb))
    return
  end
  local rows = {}
  for i, node in ipairs(result.nodes) do
    rows[i] = { kind = node.kind, name = node.name, table = node.table, status = node.status, rows = node.rows }
    rows[i].facts = table.concat(node.facts or {}, "; ")
  end
  session:show_texts({ "kind", "name", "table", "status", "rows", "facts" }, rows)
end

return summary
