--- No cell holds empty text, so a plan fails where it must keep some. On its second try it keeps computed text after a
--- dot instead, which compares and orders as the text itself does.
local typed = require "lm.sql.typed"

local empty = {}

--- Whether a plan gave up for that.
---@param reason string
---@return boolean
function empty.explains(reason)
  return (reason:find "is empty text" or reason:find "no cell holds") ~= nil
end

--- Whether a value needs its dot to be kept.
---@param inputs lm.PlanInputs
---@param value lm.Typed
---@return boolean
function empty.may_be(inputs, value)
  return inputs.meets_empty == true and value.type == "text" and not (value.is_dotted or inputs.named[value.sql])
end

--- Whether a SELECT keeps one of its results after a dot.
---@param inputs lm.PlanInputs
---@param select lm.Select
---@param place integer
---@return boolean
function empty.is_in(inputs, select, place)
  for _, arm in ipairs(select.arms) do
    if empty.may_be(inputs, arm.results[place]) then
      return true
    end
  end
  return false
end

--- A CASE gets the dot on each result, so that steps can still choose among them. A blob gets none, and fits no slot.
---@param value lm.Typed
---@return lm.Typed
function empty.dotted(value)
  local name, first, results = table.unpack(value.operation or {})
  local whole = { sql = ("lm_dotted(%s)"):format(value.sql), type = "text", is_dotted = true }
  if value.type ~= "text" or name == "joined" then
    return name == "joined" and first or value
  elseif value.literal then
    whole = typed.constant("." .. value.literal)
    whole.is_dotted = true
    return whole
  elseif name ~= "CASE" then
    return typed.made_by(whole, "||", typed.constant ".", value)
  end
  local own = {}
  for i, result in ipairs(results) do
    own[i] = empty.dotted(result)
  end
  return typed.made_by(whole, name, first, own)
end

--- The text after the dot. SQLite would cut it at a NUL, were it not a blob meanwhile.
---@param value lm.Typed
---@return lm.Typed
function empty.undotted(value)
  local sql = ("(CAST(substr(CAST(%s AS BLOB), 2) AS TEXT) || '')"):format(value.sql)
  return typed.made_by({ sql = sql, type = "text", name = value.name }, "joined", value, typed.constant(1))
end

--- What can be kept in place of a value, to make the same groups and the same order.
---@param inputs lm.PlanInputs
---@param value lm.Typed
---@return lm.Typed
function empty.kept(inputs, value)
  return empty.may_be(inputs, value) and empty.dotted(value) or value
end

---@param inputs lm.PlanInputs
---@param values lm.Typed[]
---@return lm.Typed[]
function empty.all_kept(inputs, values)
  local own = {}
  for i, value in ipairs(values) do
    own[i] = empty.kept(inputs, value)
  end
  return own
end

return empty
