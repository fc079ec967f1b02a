--- Finds the columns whose values no reject or message may show. It goes by the declarations alone,
--- because a fault may come before the hook that masks its column has been reached.
local declare = require "lm.manifest.declare"
local names = require "lm.names"

---@param value? string|string[]
---@return string[]
local function listed(value)
  return type(value) == "table" and value or { value }
end

--- The groups of columns between which a hook moves values.
---@param hook lm.Declaration
---@param definition lm.HookDefinition
---@return string[][]
local function links_of(hook, definition)
  if definition.links then
    return definition.links(hook)
  end
  local group = { table.unpack(listed(hook.column)) }
  return { hook.into and table.move(listed(hook.into), 1, #listed(hook.into), #group + 1, group) }
end

--- Makes every group that holds a secret wholly secret.
---@param secret table<string, boolean>
---@param groups string[][]
local function spread(secret, groups)
  repeat
    local grew = false
    for _, group in ipairs(groups) do
      local found = 0
      for _, name in ipairs(group) do
        found = found + (secret[names.caseless(name)] and 1 or 0)
      end
      if found > 0 and found < #group then
        grew = true
        for _, name in ipairs(group) do
          secret[names.caseless(name)] = true
        end
      end
    end
  until not grew
end

--- Whether a hook whose function sees whole rows may have filled a masked column from any other.
---@param hook lm.Declaration
---@param masked string[] The columns that later hooks mask.
---@param groups string[][]
---@param columns lm.Column[] The source's.
---@return boolean
local function may_fill(hook, masked, groups, columns)
  for _, name in ipairs(masked) do
    local kin, read = { [names.caseless(name)] = true }, false
    spread(kin, groups)
    for _, column in ipairs(columns) do
      read = read or kin[names.caseless(column.name)]
    end
    if hook.into and kin[names.caseless(hook.into)] or not read then
      return true
    end
  end
  return false
end

---@param hooks lm.Declaration[]
---@param columns lm.Column[] The source's.
---@return (fun(name: string): boolean)? is_masked Nil if no hook masks anything.
return function(hooks, columns)
  local groups, masked, secret, all = {}, {}, {}, false
  for _, hook in ipairs(hooks) do
    local links = links_of(hook, declare.definition("hook", hook._kind))
    table.move(links, 1, #links, #groups + 1, groups)
  end
  for i = #hooks, 1, -1 do
    local hook, definition = hooks[i], declare.definition("hook", hooks[i]._kind)
    for _, name in ipairs(definition.masks and hook.column or {}) do
      masked[#masked + 1], secret[names.caseless(name)] = name, true
    end
    if #masked > 0 and definition.opaque and definition.opaque(hook) then
      all = all or may_fill(hook, masked, groups, columns)
    end
  end
  spread(secret, groups)
  return #masked > 0 and function(name)
    return all or secret[names.caseless(name)] or false
  end or nil
end
