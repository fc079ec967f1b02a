--- Finds the columns whose values no reject or message may show. It goes by the declarations alone,
--- because a fault may come before the hook that masks its column has been reached.
local declare = require "lm.manifest.declare"
local families = require "lm.land.families"

--- A function that sees whole rows may copy any column to any other. So if one comes before a mask,
--- the columns that it makes are secrets; and if it makes the masked one, all are.
---@param hooks lm.Declaration[]
---@param columns lm.Column[] The source's.
---@return (fun(name: string): boolean)? is_masked Nil if no hook masks anything.
return function(hooks, columns)
  local family, read, secret, made_are_secret, all_are_secret = families(hooks), {}, {}, false, false
  for _, column in ipairs(columns) do
    read[family(column.name)] = true
  end
  for i = #hooks, 1, -1 do
    local hook, definition = hooks[i], declare.definition("hook", hooks[i]._kind)
    for _, name in ipairs(definition.masks and hook.column or {}) do
      secret[family(name)] = true
    end
    if next(secret) and definition.opaque and definition.opaque(hook) then
      made_are_secret = true
      for masked in pairs(secret) do
        all_are_secret = all_are_secret or not read[masked] or hook.into ~= nil and family(hook.into) == masked
      end
      if hook.into then
        secret[family(hook.into)] = true
      end
    end
  end
  return next(secret)
    and function(name)
      return all_are_secret or secret[family(name)] or made_are_secret and not read[family(name)]
    end
end
