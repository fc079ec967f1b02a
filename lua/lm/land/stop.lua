--- Stops a run at its first bad cells. Stages find them out of line order, so once there is one the
--- rows go nowhere, but are read on until the first few are known.
local errors = require "lm.errors"
local paths = require "lm.paths"

local SHOWN = 5

--- How far to look for more: in rows after the first bad one, and in bad cells.
local MAX_ROWS, MAX_FOUND = 100000, 10000

---@class lm.Stop
---@field private first lm.Reject[] In order; one more than is shown.
---@field private found integer
local Stop = {}
Stop.__index = Stop

---@param a { file: string?, line: integer? }
---@param b { file: string?, line: integer? }
---@return boolean
local function precedes(a, b)
  if a.file ~= b.file then
    return (a.file or "") < (b.file or "")
  end
  return (a.line or 0) < (b.line or 0)
end

---@return lm.Stop
function Stop.new()
  return setmetatable({ first = {}, found = 0 }, Stop)
end

---@param bad lm.Reject
function Stop:note(bad)
  local at = #self.first + 1
  while at > 1 and precedes(bad, self.first[at - 1]) do
    at = at - 1
  end
  table.insert(self.first, at, bad)
  self.first[SHOWN + 2], self.found = nil, self.found + 1
  if self.found == MAX_FOUND then
    self:raise()
  end
end

---@param bad lm.Reject
---@return string
local function sentence(bad)
  local file = bad.file and paths.show(bad.file)
  local place = file and bad.line and ("%s:%d: "):format(file, bad.line)
    or bad.line and ("row %d: "):format(bad.line)
    or ""
  local value = bad.value and errors.show(bad.value)
  local subject = bad.column and value and bad.column .. ": " .. value or bad.column or value or "the row"
  return ("%s%s %s"):format(place, subject, bad.reason)
end

--- Raises the first bad cells, if there are any.
function Stop:raise()
  local lines, cells = {}, false
  for i, bad in ipairs(self.first) do
    lines[i] = i <= SHOWN and sentence(bad) or "and more"
    cells = cells or i <= SHOWN and bad.value ~= nil
  end
  if #lines > 0 then
    local advice = 'To carry on, set on_error = "reject" (sets such rows aside)'
    local problem, more = table.concat(lines, "\n  "), cells and ' or "empty" (empties such cells)' or ""
    errors.raise_with({ problem = problem }, "%s\n  %s%s.", problem, advice, more)
  end
end

--- Gives the batches of `pull` for as long as nothing bad has been found. They have been through the
--- sink's steps, so all that they still tell of their lines is how many rows they have.
---@param pull lm.Pull
---@return lm.Pull
function Stop:guard(pull)
  local rows = 0
  local function counted()
    local batch = pull()
    rows = rows + (batch and batch:size() or 0)
    return batch
  end
  local function look_on(batch)
    local started = rows
    while batch do
      batch:close()
      batch = rows < math.max(started, self.first[1].line or 0) + MAX_ROWS and counted() or nil
    end
  end
  return function()
    local batch = counted()
    if self.found > 0 then
      pcall(look_on, batch) -- Whatever fails further on, the earlier fault is the one to show.
      self:raise()
    end
    return batch
  end
end

return Stop
