--- JSON: an indented array of objects.
local Flow = require "lm.flow"
local drain = require "lm.write.drain"
local write = require "lm.core.write"

---@type lm.Format
return {
  extensions = { "json" },
  write = function(flow, output)
    local before = {}
    for i, column in ipairs(flow.columns) do
      before[i] = ("%s\n    %s: "):format(i == 1 and ",\n  {" or ",", write.json_string(column.name))
    end
    output:write "["
    -- Every row starts with a comma, which the first has to do without.
    local rows = drain.rows(flow, write.json(Flow.slots(flow.columns), before, "\n  }"), output, 1)
    output:write(rows > 0 and "\n]\n" or "]\n")
    return { rows = rows, guarded = 0 }
  end,
}
