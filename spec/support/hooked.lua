--- Runs hooks over one text column called "v", and returns what it holds afterwards.
local landed = require "spec.support.landed"
local lines = require "spec.support.lines"

--- `hooked(hooks.upper "v", { "a", false })` gives `{ "A", false }`, then all that `landed` gives.
return function(hooks, cells, on_error)
  local rows, values = {}, {}
  for i, cell in ipairs(cells) do
    rows[i] = { cell }
  end
  local result = landed({ hooks = hooks, on_error = on_error }, lines({ "v" }, rows))
  for i, row in ipairs(result.rows) do
    values[i] = row[1]
  end
  return values, result
end
