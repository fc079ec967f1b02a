--- Turns a filled-in worklist, or a file of exported decisions, into decisions: all or none.
local Cell = require "lm.conflicts.cell"
local Entity = require "lm.entity.opened"
local author = require "lm.conflicts.author"
local deciding = require "lm.conflicts.deciding"
local decisions = require "lm.store.decisions"
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local names = require "lm.names"
local paths = require "lm.paths"
local read_typed = require "lm.conflicts.typed"
local row_key = require "lm.entity.row_key"
local sheet = require "lm.conflicts.sheet"
local values = require "lm.core.value"

---@class lm.ImportOptions
---@field reason? string For the lines that give none.
---@field by? string
---@field skip_stale? boolean Leave out the lines whose sources have changed, and take the others.
---@field decimal_separator? string
---@field date_format? string
---@field encoding? string

---@alias lm.Imported { decided: integer, unchanged: integer, blank: integer, stale: integer }

---@class lm.Import
---@field transaction lm.Run
---@field file string
---@field options lm.ImportOptions
---@field counts lm.Imported
---@field mistakes { line: integer, message: string, status: integer }[]
---@field taken table<string, { line: integer, value: string? }> By entity, row and column.
local Import = {}
Import.__index = Import

---@type lm.Field[]
Import.fields = {
  { "reason", field.name, "" },
  { "by", field.name, "" },
  { "skip_stale", field.boolean, "" },
  { "decimal_separator", field.choice { ".", "," }, "" },
  { "date_format", field.name, "" },
  { "encoding", field.name, "" },
}

local MOST_MISTAKES = 20

--- How many lines' rows are held at once.
local SLICE = 25000

---@param line lm.SheetLine
---@param message string
function Import:note(line, message)
  self.transaction.hub.notify(("%s:%d: %s"):format(self.file, line.line, message))
end

--- Calls `work`, and notes its refusal against the line.
---@param line lm.SheetLine
---@param work function
---@param ... any
---@return any
function Import:attempt(line, work, ...)
  local done, result = pcall(work, ...)
  if done then
    return result
  elseif not (errors.is(result) and result.status < 500) then
    error(result, 0)
  elseif result.status == 409 and self.options.skip_stale then
    self.counts.stale = self.counts.stale + 1
    self:note(line, result.message)
  else
    table.insert(self.mistakes, { line = line.line, message = result.message, status = result.status })
  end
end

function Import:raise_mistakes()
  table.sort(self.mistakes, function(a, b)
    return a.line < b.line
  end)
  local status, shown = 409, {}
  for i, mistake in ipairs(self.mistakes) do
    status = mistake.status == 409 and status or 400
    shown[i] = i <= MOST_MISTAKES and ("%s:%d: %s"):format(self.file, mistake.line, mistake.message) or nil
  end
  if shown[1] then
    shown[#shown + 1] = #self.mistakes > #shown and ("and %d more"):format(#self.mistakes - #shown) or nil
    shown[#shown + 1] = status == 409 and "List the cells again, or pass --skip-stale to import the other lines." or nil
    errors.raise(
      status,
      "%s refused, so nothing was imported\n  %s",
      names.count(#self.mistakes, "line"),
      table.concat(shown, "\n  ")
    )
  end
end

--- A decision that the store has already keeps its author and time.
---@param entity lm.OpenEntity
---@param line lm.SheetLine
---@param decision lm.Decision
function Import:keep(entity, line, decision)
  local place, session = entity.node.place, self.transaction.session
  local cell = ("%s\0%s\0%s"):format(place, decision.column, decision.row == "" and decision.key or decision.row)
  local earlier = self.taken[cell]
  if earlier and earlier.value ~= decision.value then
    errors.raise(400, "line %d decides the same cell otherwise; keep one", earlier.line)
  elseif earlier then
    self.counts.unchanged = self.counts.unchanged + 1
    return
  end
  self.taken[cell] = { line = line.line, value = decision.value }
  local olds = entity:decisions_on(decision.row)
  for _, old in ipairs(olds) do
    local same = true
    for _, part in ipairs { "key", "column", "value", "source", "basis", "reason" } do
      same = same and old[part] == decision[part]
    end
    if same then
      self.counts.unchanged = self.counts.unchanged + 1
      return
    elseif old.column == decision.column and old.basis == decision.basis and old.value ~= decision.value then
      self:note(line, ("replaces the decision for %s: %s"):format(errors.show(old.value or ""), old.reason))
    end
  end
  local store = olds[1] and decisions.put or decisions.add
  store(session, place, decision)
  deciding.touch(self.transaction, place, decision.row)
  self.counts.decided = self.counts.decided + 1
end

--- Calls `visit` with each line and the row that it is about, if that is there.
---@param entity lm.OpenEntity
---@param lines lm.SheetLine[]
---@param ids table<integer, string> By line.
---@param visit fun(line: any, id: string?, row: lm.FusedRow?)
local function with_rows(entity, lines, ids, visit)
  entity:hold_decisions()
  for first = 1, #lines, SLICE do
    local last, wanted, columns = math.min(first + SLICE - 1, #lines), {}, {}
    for i = first, last do
      wanted[#wanted + 1], columns[lines[i].cells.column or ""] = ids[i], true
    end
    local rows = entity:fetch(wanted, columns)
    for i = first, last do
      visit(lines[i], ids[i], rows[ids[i]])
    end
  end
end

--- A token is a row's id and the digest of what its sources said, and for a resolution the id's issuer.
local TOKEN = "^[kK](%x+)%-(" .. ("%x"):rep(16) .. ")%-?(%x*)$"

local BYTES = {}
for byte = 0, 255 do
  BYTES[("%02x"):format(byte)] = string.char(byte)
end

--- The cell that a line of a worklist is about, if its sources say what they said then.
---@param entity lm.OpenEntity
---@param line lm.SheetLine
---@param row lm.FusedRow?
---@return lm.Cell
local function cell_of(entity, line, row)
  local _, basis, issuer = (line.cells.token or ""):match(TOKEN)
  if not basis then
    errors.raise(400, "the token is %s; keep that column as it was listed", errors.show(line.cells.token or ""))
  elseif issuer:lower() ~= (entity:issuer() or "") then
    errors.raise(409, "it was listed from another store, or before %s was made anew with other ids", entity.node.name)
  elseif not row then
    errors.raise(409, "%s no longer has the key %s", entity.node.name, errors.show(line.cells.key or ""))
  end
  local cell = Cell.new(entity, row --[[@as lm.FusedRow]], entity:position(line.cells.column or ""))
  if cell.basis ~= basis:lower() then
    cell:refuse(409, "its sources have changed since it was listed, and now say %s", cell:seen())
  end
  return cell
end

---@param line lm.TypedLine
function Import:decide(line)
  local cell, source = line.cell, line.cells.source
  if line.mistake then
    cell:refuse(400, "%s", line.mistake)
  end
  local reason = line.cells.reason or self.options.reason or "from " .. self.file
  local decision = cell:decide { source = source, value = line.value, reason = reason, by = self.options.by }
  if source and line.value ~= nil and cell:fitted(line.value) ~= decision.value then
    cell:refuse(
      400,
      "%s is not the value of %s; fill in either source or value",
      errors.show(line.cells.value),
      decision.source
    )
  end
  self:keep(cell.entity, line, decision)
end

---@param entity lm.OpenEntity
---@param lines lm.TypedLine[]
function Import:worklist(entity, lines)
  local ids, typed = {}, {}
  for i, line in ipairs(lines) do
    local digits = (line.cells.token or ""):match(TOKEN)
    ids[i] = digits and digits:lower():gsub("..", BYTES)
  end
  with_rows(entity, lines, ids, function(line, _, row)
    line.cell = self:attempt(line, cell_of, entity, line, row)
    if line.cell and read_typed.alone(line, self.options) then
      self:attempt(line, self.decide, self, line)
      line.cell = nil
    end
    typed[#typed + 1] = line.cell and line or nil
  end)
  read_typed.together(typed, self.options)
  for _, line in ipairs(typed) do
    self:attempt(line, self.decide, self, line)
  end
end

--- An exported decision is taken as it is. Whether it holds is for the data to say, now and later.
---@param entity lm.OpenEntity
---@param line lm.SheetLine
---@param id string? Nil if the key does not fit the entity.
---@param row lm.FusedRow?
function Import:restore(entity, line, id, row)
  local decision = line.cells --[[@as lm.Decision]]
  for _, part in ipairs { "key", "column", "reason", "time", "seen", "basis" } do
    if not decision[part] or part == "time" and not values.convert(decision.time, "timestamp") then
      errors.raise(400, "%s is %s; keep it as it was exported", part, decision[part] and "not a time" or "missing")
    end
  end
  local _, position = names.find(entity.plan.all, decision.column)
  local cell = row and position and Cell.new(entity, row, position)
  if cell and cell.basis == decision.basis then
    local value = decision.source and select(2, cell:taken_from(decision.source)) or cell:fitted(decision.value)
    if decision.source and value ~= decision.value then
      cell:refuse(400, "%s is not the value of %s; remove the source", errors.show(decision.value), decision.source)
    end
    decision.value = value
  end
  decision.row = id or ""
  self:keep(entity, line, decision)
end

--- Gives a resolution's line the key that its row has in this store.
---@param entity lm.OpenEntity
---@param line lm.SheetLine
---@return lm.SheetLine
local function with_own_key(entity, line)
  local name = line.cells.key or ""
  local id = require("lm.resolve.portable").id(entity.session, entity.node.state.resolution, name)
  local message = "no source of %s has the row %s; the key is SOURCE:IDENTITY"
  line.cells.key = tostring(id or errors.raise(409, message, entity.node.name, errors.show(name)))
  return line
end

---@param entity lm.OpenEntity
---@param given lm.SheetLine[]
function Import:exported(entity, given)
  local lines, texts = {}, {}
  for _, line in ipairs(given) do
    lines[#lines + 1] = not entity.node.declaration.resolution and line
      or self:attempt(line, with_own_key, entity, line)
  end
  for i, line in ipairs(lines) do
    texts[i] = line.cells.key or ""
  end
  with_rows(
    entity,
    lines,
    (
      row_key.ids(entity.stored --[[@as lm.KeyLayout]], texts)
    ),
    function(line, id, row)
      self:attempt(line, self.restore, self, entity, line, id, row)
    end
  )
end

---@param lines lm.SheetLine[]
---@param is_worklist boolean
function Import:take(lines, is_worklist)
  local by_entity = {}
  for _, line in ipairs(lines) do
    if is_worklist and not (line.cells.source or line.cells.value) then
      self.counts.blank = self.counts.blank + 1
    else
      local name = line.cells.entity or ""
      by_entity[name] = by_entity[name] or {}
      table.insert(by_entity[name], line)
    end
  end
  for _, name in ipairs(names.sorted(by_entity)) do
    local catalog = self.transaction.catalog
    if self:attempt(by_entity[name][1], catalog.find, catalog, name, "entity") then
      (is_worklist and self.worklist or self.exported)(
        self,
        Entity.open(self.transaction.session, catalog, name),
        by_entity[name]
      )
    end
  end
  self:raise_mistakes()
end

---@param hub lm.Hub
---@param path string
---@param options lm.ImportOptions
---@return lm.Imported
function Import.run(hub, path, options)
  if not field.path.fits(path) then
    errors.raise(400, "import_decisions: got %s; use the path of a file", errors.show(path))
  end
  options.by = options.by or author()
  local file, counts = paths.show(paths.absolute(path)), { decided = 0, unchanged = 0, blank = 0, stale = 0 }
  if path:find "%.jsonl$" and require("lfs").attributes(path, "size") == 0 then
    return counts -- What exporting no decisions writes.
  end
  local lines, headings = sheet.read(path, options.encoding)
  options.decimal_separator = options.decimal_separator or sheet.is_workbook(path) and "." or nil
  local is_worklist = headings.token and (headings.source or headings.value)
  if not (headings.entity and headings.column and (is_worklist or headings.basis)) then
    local message =
      "%s is neither a worklist, with the columns entity, column, source, value and token, nor exported decisions; "
    errors.raise(400, message .. "make one with lm conflicts list --cells -o csv, or lm conflicts export", file)
  elseif not hub.store:exists() then
    hub:find(lines[1] and lines[1].cells.entity or "", "entity")
  end
  deciding.perform(hub, function(run)
    local import = { transaction = run, file = file, options = options, counts = counts, mistakes = {}, taken = {} }
    setmetatable(import, Import):take(lines, is_worklist)
  end)
  return counts
end

return Import
