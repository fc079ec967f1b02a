--- Lays out what a build, an apply or a run did.
local names = require "lm.names"
local write = require "lm.core.write"

local summary = {}

---@param node lm.Outcome
---@return string
local function outcome(node)
  if node.status ~= "built" or not node.rows then
    return node.status
  end
  return names.count(node.rows, "row") .. (node.table and " in " .. node.table or "")
end

--- A line for each declaration, and its facts under it.
---@param result lm.Summary
---@return string
function summary.render(result)
  local lines = {}
  for _, node in ipairs(result.nodes) do
    lines[#lines + 1] = write.display(("%s %s: %s"):format(node.kind, node.name, outcome(node))) .. "\n"
    for _, fact in ipairs(node.status == "built" and node.facts or {}) do
      lines[#lines + 1] = "  " .. write.display(fact) .. "\n"
    end
  end
  return table.concat(lines)
end

---@param result lm.Summary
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
---@param result lm.Summary
---@param verb "build"|"apply"|"validate"|"run"
function summary.show(session, result, verb)
  local rows, guarded = {}, 0
  for i, node in ipairs(result.nodes) do
    rows[i] = { kind = node.kind, name = node.name, table = node.table, status = node.status, rows = node.rows }
    rows[i].facts = table.concat(node.facts or {}, "; ")
    guarded = guarded + (node.status == "built" and node.stats and node.stats.guarded or 0)
  end
  if session:data_format() then
    session:show_texts({ "kind", "name", "table", "status", "rows", "facts" }, rows)
  else
    session:print(summary.render(result) .. last_line(result, verb))
  end
  session:note_guarded(guarded)
end

return summary
