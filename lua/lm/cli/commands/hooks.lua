local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local names = require "lm.names"

---@param one lm.Field
---@return string
local function option_help(one)
  local plain_default = one.default ~= nil and type(one.default) ~= "table"
  local note = one.required and " Required." or plain_default and (" Default: %s."):format(errors.show(one.default))
  return one[3] .. (note or "")
end

---@param name string
---@param definition lm.Definition
---@return string
local function describe(name, definition)
  local grid = {}
  for i, one in ipairs(definition.fields) do
    grid[i] = { "  " .. one[1], option_help(one) }
  end
  local fields = require("lm.write.table").align(grid, 2)
  return ("%s: %s\n%s  Example: %s\n"):format(name, definition.summary, fields, definition.example)
end

---@type lm.Command
return {
  summary = "Describes the built-in hooks and their options.",
  example = "lm hooks parse_date",
  arguments = { { "name", "A hook. Default: all.", count = "?" } },
  run = function(args, session)
    if args.name and not declare.definition("hook", args.name) then
      errors.raise(
        404,
        "there is no hook %s; %s",
        errors.show(args.name),
        names.advice(args.name, declare.kinds "hook")
      )
    end
    local blocks, rows = {}, {}
    for i, name in ipairs(args.name and { args.name } or declare.kinds "hook") do
      local definition = declare.definition("hook", name) --[[@as lm.Definition]]
      local fields = {}
      for j, one in ipairs(definition.fields) do
        fields[j] = one[1]
      end
      blocks[i] = describe(name, definition)
      rows[i] = { hook = name, summary = definition.summary, options = table.concat(fields, ",") }
    end
    if session:data_format() then
      session:show_texts({ "hook", "summary", "options" }, rows)
    else
      session:print(table.concat(blocks, "\n"))
    end
  end,
}
