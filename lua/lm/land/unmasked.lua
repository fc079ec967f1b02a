--- Refuses a file in which a masked column may have come under another name, and so would land in clear.
local errors = require "lm.errors"
local moves = require "lm.land.moves"
local names = require "lm.names"

--- The columns that are known not to stand in for one: a file has both, or a hook names them.
---@param secret string
---@param layouts { name: string }[][]
---@param hooks lm.Declaration[]
---@return table<string, true>
local function known_beside(secret, layouts, hooks)
  local known = {}
  for _, layout in ipairs(layouts) do
    for _, column in ipairs(names.find(layout, secret) and layout or {}) do
      known[names.caseless(column.name)] = true
    end
  end
  for _, hook in ipairs(hooks) do
    for _, name in ipairs(moves.listed(hook.column)) do
      known[names.caseless(name)] = true
    end
  end
  return known
end

---@param name string The file's.
---@param own { name: string }[] Its columns.
---@param columns { name: string }[] Those of all the files.
---@param layouts { name: string }[][] Each file's.
---@param context lm.LandContext
return function(name, own, columns, layouts, context)
  for _, secret in ipairs(columns) do
    local is_lacking = context.is_masked(secret.name) and not names.find(own, secret.name)
    local known = is_lacking and known_beside(secret.name, layouts, context.connector.hooks)
    for position, column in ipairs(known and own or {}) do
      if known and not (known[names.caseless(column.name)] or context.is_masked(column.name)) then
        -- Without a header, the name is a value.
        local shown = column.name:find "[%d@]" and position or errors.show(column.name)
        local message = "%s lacks the masked column %s, and its column %s is new and might show those values; "
          .. "mask or drop that too, or if it is harmless name it in any hook, such as trim"
        errors.raise(400, message, name, errors.show(secret.name), shown)
      end
    end
  end
end
