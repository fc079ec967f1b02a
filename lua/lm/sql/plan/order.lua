--- Whether a plan reads the rows of a SELECT in the order in which SQLite does.
local order = {}

--- SQLite may look up the values of an IN or an OR one after the other.
---@param plan lm.Plan
---@param where? lm.Typed
---@return boolean
local function keeps_order(plan, where)
  for _, input in ipairs(where and plan.inputs:of(where) or {}) do
    if input.type == "boolean" and not input.source then
      return false
    end
  end
  local words = where and where.sql:gsub("'[^']*'", "") or ""
  return not (words:find " OR " or words:gsub("NOT IN", ""):find " IN ")
end

---@param plan lm.Plan
---@param arm lm.Arm
---@return boolean
function order.is_sqlites(plan, arm)
  local sources = arm.scope.sources
  local select = sources[1] and sources[1].select
  if sources[2] or not keeps_order(plan, arm.where) then
    return false
  elseif not select then
    return true
  end
  local inner, values = select.arms[1], { table.unpack(select.arms[1].results) }
  for _, term in ipairs(select.order or {}) do
    values[#values + 1] = term.value
  end
  local is_plain = not (select.arms[2] or inner.groups or inner.distinct and select.order)
  return is_plain and not plan.inputs:all("window", values)[1] and order.is_sqlites(plan, inner)
end

return order
