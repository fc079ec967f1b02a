--- Has a join's `into` write each row, and deals with its failures as `on_error` says.
local Flow = require "lm.flow"
local Rejects = require "lm.land.rejects"
local call = require "lm.call"
local errors = require "lm.errors"
local steps = require "lm.core.step"

--- Two rows would have one id.
---@param into function
---@return function
local function one_row(into)
  return function(key, left, right)
    local row, why = into(key, left, right)
    if type(row) == "table" and rawget(row, 1) ~= nil then
      return nil, "it returned a list; return one row, as in { total = 1 }"
    end
    return row, why
  end
end

---@param layout lm.JoinLayout
---@param fault lm.Fault
---@return string
local function subject(layout, fault)
  local shown = {}
  for i, part in ipairs(layout.key) do
    shown[i] = fault.cells[part.slot] and errors.show(fault.cells[part.slot]) or "null"
  end
  return #shown > 0 and "the row with the key " .. table.concat(shown, ", ") or "a row"
end

--- A failure is kept with both sides' values.
---@param layout lm.JoinLayout
---@return lm.Rejects
local function describer(layout)
  local sides = Flow.new("", {}, error)
  for _, role in ipairs { "left", "right" } do
    for _, column in ipairs(layout[role]) do
      table.insert(sides.columns, { name = role .. "." .. column.name, type = column.type, slot = column.slot })
    end
  end
  return Rejects.new(sides)
end

---@param plan lm.JoinPlan
---@param joined lm.Flow
---@param layout lm.JoinLayout
---@param stats lm.JoinStats It counts there what is skipped and rejected.
---@param reject fun(rejects: lm.Reject[])
---@return lm.Flow
return function(plan, joined, layout, stats, reject)
  local declaration, rejects, settling = plan.declaration, describer(layout), steps.settle(1, true)
  -- A flow of its own, so that the faults it takes are only those of `into`.
  local flow = Flow.new(declaration.name, {}, joined:pull())
  flow.width, flow.hidden, flow.zone = joined.width, joined.hidden, plan.zone
  flow:own(joined)
  function flow.on_faults(faults)
    local described = {}
    for i, fault in ipairs(faults) do
      if declaration.on_error == "stop" then
        local message = '%s: %s %s\n  To carry on, set on_error = "reject" (sets such rows aside).'
        errors.raise(400, message, plan.where, subject(layout, fault), errors.escaped(fault.reason))
      end
      described[i] = rejects:describe(fault, { policy = "reject", names = {}, step = settling })
    end
    stats.rejected = stats.rejected + #faults
    reject(described)
  end

  local key = Flow.slots(layout.key)
  local arguments = {
    #key > 1 and { list = key } or { value = key[1] or flow:add((steps.constant("text", nil))) },
    { row = layout.left, present = layout.has_left },
    { row = layout.right, present = layout.has_right },
  }
  local function settle()
    flow:step(settling)
  end
  local into = declaration.into
  local given = { fn = one_row(into), wrapped = into, arguments = arguments, label = "`into`", settle = settle }
  local tally = call.rows(flow, given, declaration.columns)
  flow:own {
    close = function()
      stats.skipped = tally()
    end,
  }
  return flow
end
