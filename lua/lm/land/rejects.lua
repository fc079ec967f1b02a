--- Describes faults as rejects: where the row was, what is wrong, and the row as read, less its secrets.
local errors = require "lm.errors"

local MASKED = "***"

--- What a run's faults have in common.
---@class lm.Rejects
---@field private originals lm.Column[] The source's columns.
---@field private hidden table<string, integer>
---@field private is_masked? fun(name: string): boolean
---@field private secret_slots table<integer, boolean>
---@field private secret_source boolean Whether a raw line holds a secret.
local Rejects = {}
Rejects.__index = Rejects

local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t" }
for byte = 0, 31 do
  ESCAPES[string.char(byte)] = ESCAPES[string.char(byte)] or ("\\u%04x"):format(byte)
end

---@param text? string
---@return string
local function json(text)
  return text and '"' .. text:gsub('[\0-\31"\\]', ESCAPES) .. '"' or "null"
end

---@param stage lm.Stage
---@param slot? integer
---@return "rejected"|"emptied" action
---@return string? column
local function label(stage, slot)
  return stage.policy == "empty" and slot and "emptied" or "rejected", slot and (stage.names[slot] or stage.column)
end

---@param flow lm.Flow As the source gave it.
---@param is_masked? fun(name: string): boolean
---@return lm.Rejects
function Rejects.new(flow, is_masked)
  local originals = table.move(flow.columns, 1, #flow.columns, 1, {})
  local self = { originals = originals, hidden = flow.hidden, is_masked = is_masked, secret_slots = {} }
  setmetatable(self, Rejects):watch(originals)
  self.secret_source = next(self.secret_slots) ~= nil
  return self
end

--- Takes a batch's faults all at once, if they hide no secret and stop nothing.
---@param batch lm.Batch
---@param stages lm.Stage[]
---@return lm.Batch? rejects
function Rejects:take(batch, stages)
  local hidden = self.hidden
  if self.is_masked or not (hidden.raw and hidden.line) then
    return nil
  end
  return require("lm.core.reject").take(batch, function(tag, slot)
    if stages[tag].policy ~= "stop" then
      return label(stages[tag], slot)
    end
  end, hidden.raw, hidden.line, hidden.file)
end

--- Notes which of these columns' slots hold secrets.
---@param columns lm.Column[]
function Rejects:watch(columns)
  for _, column in ipairs(self.is_masked and columns or {}) do
    self.secret_slots[column.slot] = self.is_masked(column.name) or nil
  end
end

---@param cells table<integer?, string>
---@param malformed boolean Whether the cells cannot be told apart.
---@return string
---@private
function Rejects:raw(cells, malformed)
  local raw = cells[self.hidden.raw]
  if raw and not self.secret_source and not (malformed and self.is_masked) then
    return raw
  elseif raw and malformed then
    return (raw:gsub('[^,;|\t\r\n"]+', MASKED))
  end
  local members = {}
  for i, column in ipairs(self.originals) do
    local cell = cells[column.slot]
    local secret = self.secret_slots[column.slot] or malformed and self.is_masked
    members[i] = json(column.name) .. ": " .. json(cell and secret and MASKED or cell)
  end
  return "{" .. table.concat(members, ", ") .. "}"
end

--- The text, without the row's secrets.
---@param text string
---@param cells table<integer?, string>
---@return string
---@private
function Rejects:scrub(text, cells)
  local secrets = {}
  for slot in pairs(self.secret_slots) do
    secrets[#secrets + 1] = cells[slot]
    secrets[#secrets + 1] = cells[slot] and errors.show(cells[slot]):sub(2, -2)
  end
  table.sort(secrets, function(a, b)
    return #a > #b or #a == #b and a < b
  end)
  for _, secret in ipairs(secrets) do
    text = text:gsub(secret:gsub("%p", "%%%0"), MASKED)
  end
  return text
end

--- A reason in which a user's function has had a say (core/bind/caller.c) may quote secrets.
---@param fault lm.Fault
---@return string
---@private
function Rejects:reason(fault)
  local reason = fault.reason
  local ours, theirs = reason:match "^(is refused by .-: )(.*)"
  if not ours then
    ours, theirs = reason:match "^(makes .- fail: )(.*)"
  end
  if ours then
    return ours .. self:scrub(theirs, fault.cells)
  end
  return (reason:gsub("^(makes .- return ).*(, which )", "%1" .. MASKED .. "%2"))
end

---@param fault lm.Fault
---@param stage lm.Stage
---@return lm.Reject
function Rejects:describe(fault, stage)
  local cells, action, column = fault.cells, label(stage, fault.slot)
  local value = cells[fault.slot]
  local secret = value and self.is_masked and (not column or self.is_masked(column))
  return {
    file = cells[self.hidden.file],
    line = tonumber(cells[self.hidden.line]),
    action = action,
    column = column,
    value = secret and MASKED or value,
    reason = errors.escaped(self.is_masked and self:reason(fault) or fault.reason),
    raw = self:raw(cells, not stage.hook and not fault.slot),
  }
end

return Rejects
