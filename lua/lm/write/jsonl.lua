--- JSON Lines: one object a line.
local Flow = require "lm.flow"
local drain = require "lm.write.drain"
local write = require "lm.core.write"

---@type lm.Format
return {
  extensions = { "jsonl", "ndjson" },
  write = function(flow, output)
    local before = {}
    for i, column in ipairs(flow.columns) do
      before[i] = ("%s%s: "):format(i == 1 and "{" or ", ", write.json_string(column.name))
    end
    return { rows = drain.rows(flow, write.json(Flow.slots(flow.columns), before, "}\n"), output), guarded = 0 }
  end,
}
