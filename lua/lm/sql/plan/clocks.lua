--- A plan's `date`, `time` and `strftime` of a column of times. The day and the time of day have steps. What needs only
--- the day is given that, which has far fewer values.
local core = require "lm.core.sql"
local functions = require "lm.sql.functions"
local steps = require "lm.core.step"
local typed = require "lm.sql.typed"

local FORMATS = { date = "%Y-%m-%d", time = "%H:%M:%S" }

--- The formats that give the start of HH:MM:SS, which is as long as they are.
local OF_CLOCK = { "%H", "%H:%M", "%H:%M:%S" }

--- The modifiers that move a time by whole days.
local BY_DAYS = { "^[+-]?%d+ days?$", "^[+-]?%d+ months?$", "^[+-]?%d+ years?$", "^start of %l+$", "^weekday %d$" }

---@param modifiers lm.Typed[]
---@return boolean
local function keep_to_days(modifiers)
  for _, modifier in ipairs(modifiers) do
    local keeps = false
    for _, pattern in ipairs(BY_DAYS) do
      keeps = keeps or (modifier.literal or ""):find(pattern) ~= nil
    end
    if not keeps then
      return false
    end
  end
  return true
end

---@param format string
---@return boolean
local function is_of_day(format)
  return not format:gsub("%%[YmdjwW]", ""):find "%%"
end

---@param inputs lm.PlanInputs
---@param call lm.SqlCall
---@param scope lm.Scope
---@return lm.Typed? value Nil if SQLite is to compute it from the time.
return function(inputs, call, scope)
  local place = FORMATS[call.name] and 1 or 2
  local time, modifiers = call.arguments[place], { table.unpack(call.arguments, place + 1) }
  local format = time and (FORMATS[call.name] or call.arguments[1].literal)
  if not (format and time.type == "timestamp" and inputs.named[time.sql]) then
    return nil
  end
  -- `part` is the type of a cast, or the size of a time of day.
  local function by_step(value, new_step, part)
    local function compute(stage)
      stage.plan.may_fail = true
      return stage.flow:add(new_step(stage:operand(time).slot, part, time.zone))
    end
    return inputs:standing_for(value, scope, { reads = { time }, compute = compute })
  end
  local function day()
    return by_step(functions.plain("date", time), steps.cast, "date")
  end
  if is_of_day(format) and keep_to_days(modifiers) then
    call.arguments[place] = day()
    return call.name == "date" and not modifiers[1] and call.arguments[place] or functions.call(call)
  end
  for _, clock in ipairs(modifiers[1] and {} or OF_CLOCK) do
    local before, after = format:match("^(.-)" .. clock:gsub("%%", "%%%%") .. "([^%%]*)$")
    if before and is_of_day(before) then
      local text = by_step(functions.plain("strftime", typed.constant(clock), time), core.time_of_day, #clock)
      if before ~= "" then
        local start = functions.plain("strftime", typed.constant(before), day())
        local function compute(stage)
          return stage:formula(start, "text")
        end
        text =
          typed.binary("||", inputs:standing_for(start, scope, { reads = { start }, compute = compute }), text, "text")
      end
      return after ~= "" and typed.binary("||", text, typed.constant(after), "text") or text
    end
  end
end
