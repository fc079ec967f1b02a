--- One cell of an entity, and the decision that a request on it makes.
local author = require "lm.conflicts.author"
local errors = require "lm.errors"
local fuse = require "lm.core.fuse"
local members = require "lm.entity.members"
local names = require "lm.names"
local rules = require "lm.entity.rules"
local values = require "lm.core.value"

---@class lm.Cell
---@field entity lm.OpenEntity
---@field row lm.FusedRow
---@field position integer
---@field column lm.StoredColumn
---@field opinions lm.Opinion[]
---@field decision? lm.Decision The one that it has...
---@field is_decided boolean ...and whether that holds.
---@field basis string
local Cell = {}
Cell.__index = Cell

---@class lm.DecideOptions
---@field source? string
---@field value? any "" is null.
---@field reason string
---@field by? string Default: the user's login name.

local MOST_SEEN = 20

---@param entity lm.OpenEntity
---@param row lm.FusedRow
---@param position integer
---@return lm.Cell
function Cell.new(entity, row, position)
  local column, opinions = entity.stored.columns[position], entity:opinions(row, position)
  local cell = { entity = entity, row = row, position = position, column = column, opinions = opinions }
  for _, one in ipairs(entity:decisions_on(row.id)) do
    if one.column == column.name and not cell.is_decided then
      cell.decision, cell.is_decided = one, entity:holds(row, one)
    end
  end
  cell.basis = cell.is_decided and cell.decision.basis or fuse.basis(column.name, opinions)
  return setmetatable(cell, Cell)
end

---@param status integer
---@param format string
---@param ... any
function Cell:refuse(status, format, ...)
  errors.raise(
    status,
    "%s %s: %s: %s",
    self.entity.node.name,
    errors.show(self.row.key),
    self.column.name,
    format:format(...)
  )
end

--- The distinct values that a source gives, or that all do, as they print.
---@param source? string
---@return string[]
function Cell:values(source)
  local list, seen = {}, {}
  for _, opinion in ipairs(self.opinions) do
    if opinion.value and not seen[opinion.value] and opinion.src == (source or opinion.src) then
      list[#list + 1], seen[opinion.value] = self.entity:printed(self.position, opinion.value), true
    end
  end
  return list
end

--- Whose value a fused cell has. Nil if that is null, or was decided and is no source's.
---@return lm.Member?
function Cell:winner()
  local decision = self.is_decided and self.decision
  if not decision then
    local chosen = members.chosen(self.row.choices, self.position)
    return self.row.members[chosen] or self.opinions[1] and self.opinions[1].member
  end
  for _, opinion in ipairs(self.opinions) do
    if
      self.entity:printed(self.position, opinion.value) == decision.value
      and opinion.src == (decision.source or opinion.src)
    then
      return opinion.member
    end
  end
end

--- What the sources say, for people. What one says in several rows is given once.
---@return string
function Cell:seen()
  local said, is_said = {}, {}
  for _, opinion in ipairs(self.opinions) do
    local whole = opinion.src .. " " .. (opinion.value or "")
    if not is_said[whole] then
      local text = ("%s %s"):format(opinion.src, opinion.value and errors.show(opinion.value) or "null")
      said[#said + 1], is_said[whole] = #said < MOST_SEEN and text or "...", true
    end
    if #said > MOST_SEEN then
      break
    end
  end
  return said[1] and table.concat(said, ", ") or self.is_decided and self.decision.seen or "nothing"
end

--- The table that `name` means, and its one value.
---@param name string
---@return string source
---@return string value
function Cell:taken_from(name)
  if self.entity:lookup_of(self.position) then
    self:refuse(400, "comes from a lookup that found several rows; give the value, not a source")
  end
  local holders = rules.holders(self.entity.plan.columns[self.position])
  local source = holders[names.which_table(holders, name)]
    or self:refuse(400, "%s is not one of its sources; %s", errors.show(name), names.advice(name, holders))
  local given = self:values(source)
  if #given ~= 1 then
    self:refuse(400, "%s has %s (%s); give a value", source, given[1] and "several values" or "no value", self:seen())
  end
  return assert(source), given[1]
end

--- A value in the column's type, as it prints.
---@param given any
---@return string?
function Cell:fitted(given)
  local value, reason = values.convert(given, self.column.type, self.entity.stored.zone)
  if reason then
    self:refuse(400, "%s %s", errors.show(given), reason)
  end
  return (values.printed(value))
end

--- Raises unless there is something to decide, and the request fits it.
---@param options lm.DecideOptions
---@return lm.Decision
function Cell:decide(options)
  if self.entity.plan.all[self.position].is_key then
    self:refuse(400, "is a match column, which is never a conflict; decide another column")
  elseif not (self.is_decided or self.row.conflicts[self.column.name] or self:values()[2]) then
    self:refuse(409, "no sources disagree, so there is nothing to decide; correct the value in its source")
  elseif self.row.id:byte() == 0xFF then
    self:refuse(409, "the row has no key that a decision could be kept by; give it one in its source")
  end
  local decision = {
    row = self.row.id,
    key = self.row.key,
    column = self.column.name,
    seen = self:seen(),
    basis = self.basis,
    reason = options.reason,
    author = options.by or author(),
    time = os.date "!%Y-%m-%dT%H:%M:%SZ",
  }
  if options.source then
    decision.source, decision.value = self:taken_from(options.source)
  else
    decision.value = self:fitted(options.value)
  end
  return decision
end

return Cell
