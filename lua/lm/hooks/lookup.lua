--- Adds columns from another table as rows land.
local field = require "lm.manifest.field"
local fields = require "lm.join.fields"
local names = require "lm.names"
local shared = require "lm.land.hook"

local own = {
  { "required", field.boolean, "Whether a value that finds nothing is a bad cell. Default: the new columns are null." },
  { "first", field.boolean, "Whether the first of several matches is taken. Default: the value is a bad cell." },
  fields.cache,
  shared.on_error,
}
local all = {
  { "table", fields.table, "A table, or a database to ask in batches.", required = true },
  table.unpack(fields.lookup),
}

---@type lm.HookDefinition
return {
  summary = "Adds columns from the row of another table that has the key, or whose range holds the value.",
  example = 'lm.hooks.lookup { table = "t_lands", from = "code", to = "iso", map = { name = "country" } }',
  fields = table.move(own, 1, #own, #all + 1, all),
  check = function(hook, report)
    fields.check_lookup(hook, report)
    fields.check_table(hook.table, "table", hook, report)
  end,
  -- A key that it brings along is a copy of the one that it sought.
  moves = function(hook)
    local moves = {}
    for i, to in ipairs(hook.to or {}) do
      for _, entry in ipairs(hook.map or { { from = to, to = to } }) do
        local is_copy = names.caseless(entry.from) == names.caseless(to)
          and names.caseless(entry.to) ~= names.caseless(hook.from[i])
        moves[#moves + 1] = is_copy and { hook.from[i], entry.to } or nil
      end
    end
    return moves
  end,
  apply = function(flow, hook)
    require "lm.join.hook"(flow, hook)
  end,
}
