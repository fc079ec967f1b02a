--- Sorts the conditions between two sides, those of a join or of a subquery and its query, by what they read.
--- One side is to be indexed, and is called the own one.
local Stage = require "lm.sql.plan.stage"
local empty = require "lm.sql.plan.empty"
local tests = require "lm.sql.plan.tests"

--- It says that `own operator other`, each being a value of one side.
---@class lm.PlanComparison
---@field own lm.Typed
---@field operator string
---@field other lm.Typed

--- The other side's `value` lies between two of the own side.
---@class lm.PlanRange
---@field value lm.Typed
---@field low lm.Typed
---@field high lm.Typed
---@field below boolean

---@class lm.PlanKey: lm.Typed
---@field meets_null? boolean

---@class lm.PlanMatching
---@field keys lm.PlanKey[] The own sides of equalities...
---@field sought lm.PlanKey[] ...and the other ones.
---@field own lm.Typed[] The conditions that read only the own side, or neither...
---@field others lm.Typed[] ...those that read only the other...
---@field mixed lm.Typed[] ...and the rest.
---@field ranges lm.PlanRange[] These follow from `mixed`...
---@field ways lm.PlanMatching[] ...as does that the keys of one of these are equal...
---@field unsettled lm.Typed[] ...and these of `mixed` do not follow from them.
---@field private inputs lm.PlanInputs
---@field private is_own fun(column: lm.PlanInput): boolean
local Matching = {}
Matching.__index = Matching

--- Each takes an index.
local MOST_WAYS = 12

--- Which sides a value reads.
---@param value lm.Typed
---@return "own"|"other"|"both"|nil
function Matching:side_of(value)
  local side
  for column in pairs(self.inputs:columns { value }) do
    local its = self.is_own(column) and "own" or "other"
    side = (side or its) == its and its or "both"
  end
  return side
end

--- A test as a comparison of one side with the other, if it is one.
---@param test lm.Typed
---@return lm.PlanComparison?
function Matching:comparison(test)
  for _, mirrored in ipairs { false, true } do
    local own, operator, other = tests.comparison(test, mirrored)
    if own and self:side_of(own) == "own" and self:side_of(other) == "other" then
      local is_kept = not (empty.may_be(self.inputs, own) or empty.may_be(self.inputs, other))
      return is_kept and { own = own, operator = operator, other = other } or nil
    end
  end
end

--- The inputs of one side from which some values can be computed, given those of the other.
---@param side "own"|"other"
---@param values lm.Typed[]
---@param found? lm.PlanInput[]
---@return lm.PlanInput[]
function Matching:inputs_of(side, values, found)
  found = found or {}
  for _, value in ipairs(values) do
    for _, input in ipairs(self.inputs:of(value)) do
      local its = self:side_of(input)
      found[#found + 1] = its == side and input or nil
      self:inputs_of(side, its == "both" and input.reads or {}, found)
    end
  end
  return found
end

--- What one side gives to the unsettled tests. A side of a comparison is computed for each row, not for each pair.
---@param side "own"|"other"
---@return lm.Typed[]
function Matching:operands(side)
  local found = {}
  for _, test in ipairs(self.unsettled) do
    local comparison = self:comparison(test)
    found[#found + 1] = comparison and comparison[side]
    self:inputs_of(side, comparison and {} or { test }, found)
  end
  return found
end

--- A value as a key by which a null matches a null.
---@param value lm.Typed
---@return lm.PlanKey
function Matching.meeting_null(value)
  return setmetatable({ meets_null = true }, { __index = value }) --[[@as lm.PlanKey]]
end

---@param key lm.Typed
---@return lm.Typed
local function dotted_key(key)
  local meets_null = (key --[[@as lm.PlanKey]]).meets_null
  return meets_null and Matching.meeting_null(empty.dotted(key)) or empty.dotted(key)
end

--- The sides of an IS. Against a boolean, IS may ask for truth instead.
---@param test lm.Typed
---@return lm.PlanKey[]
local function sides_of_is(test)
  local name, left, right = table.unpack(test.operation or {})
  if name ~= "IS " or not right.type or right.type == "boolean" then
    return {}
  end
  return { Matching.meeting_null(left), Matching.meeting_null(right) }
end

---@param test lm.Typed
---@private
function Matching:add(test)
  local sides = test.sides or sides_of_is(test)
  for i, key in ipairs(sides) do
    local sought = sides[3 - i]
    if key.type == sought.type and self:side_of(key) == "own" and self:side_of(sought) == "other" then
      if empty.may_be(self.inputs, key) or empty.may_be(self.inputs, sought) then
        key, sought = dotted_key(key), dotted_key(sought)
      end
      table.insert(self.keys, key)
      return table.insert(self.sought, sought)
    end
  end
  local side = self:side_of(test)
  table.insert(side == "both" and self.mixed or side == "other" and self.others or self.own, test)
end

--- A range holds its low bound, so a test that leaves that out is not settled by it.
---@private
function Matching:find_ranges()
  local by_value, is_settled = {}, {}
  for _, test in ipairs(self.mixed) do
    local found = self:comparison(test)
    if found and found.operator:find "[<>]" then
      local key = Stage.key(found.other)
      local bounds = by_value[key] or {}
      by_value[key], bounds[found.operator:sub(1, 1)] =
        bounds, { test = test, value = found.own, operator = found.operator }
      local low, high = bounds["<"], bounds[">"]
      if low and high then
        table.insert(
          self.ranges,
          { value = found.other, low = low.value, high = high.value, below = high.operator == ">" }
        )
        by_value[key], is_settled[low.test], is_settled[high.test] = nil, low.operator == "<=", true
      end
    end
  end
  for _, test in ipairs(self.mixed) do
    self.unsettled[#self.unsettled + 1] = not is_settled[test] and test or nil
  end
end

--- Looks for an OR of which each alternative has an equality.
---@private
function Matching:find_ways()
  for place, test in ipairs(self.unsettled) do
    local ways, alternatives, is_settled = {}, tests.split(test, "OR", {}), true
    for _, alternative in ipairs(alternatives[1] ~= test and #alternatives <= MOST_WAYS and alternatives or {}) do
      local parts = tests.split(alternative, "AND", {})
      local way = Matching.new(self.inputs, parts, self.is_own)
      ways[#ways + 1], is_settled = way.keys[1] and way or nil, is_settled and #way.keys == #parts
    end
    if #ways == #alternatives then
      self.ways = ways
      return is_settled and table.remove(self.unsettled, place)
    end
  end
end

---@param inputs lm.PlanInputs
---@param conditions lm.Typed[] All must be met.
---@param is_own fun(column: lm.PlanInput): boolean
---@return lm.PlanMatching
function Matching.new(inputs, conditions, is_own)
  local lists = { keys = {}, sought = {}, own = {}, others = {}, mixed = {}, ranges = {}, ways = {}, unsettled = {} }
  local self = setmetatable(lists, Matching)
  self.inputs, self.is_own = inputs, is_own
  for _, test in ipairs(conditions) do
    self:add(test)
  end
  self:find_ranges()
  if not (self.keys[1] or self.ranges[1]) then
    self:find_ways()
  end
  return self
end

--- One with no conditions, by which every row matches every other.
---@param inputs lm.PlanInputs
---@return lm.PlanMatching
function Matching.none(inputs)
  return Matching.new(inputs, {}, function()
    return true
  end)
end

--- The same but for some of its lists.
---@param changes table<string, table>
---@return lm.PlanMatching
function Matching:with(changes)
  return setmetatable(changes, { __index = self })
end

return Matching
