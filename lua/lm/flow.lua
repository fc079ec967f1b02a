--- A flow is a table in motion: a source of batches, what is to be done to each, and the names of
--- their slots. Nothing runs until a sink pulls. C steps run on all threads; Lua stages run on this
--- one; batches keep their order throughout. A flow is read once.
local batches = require "lm.core.batch"
local errors = require "lm.errors"
local names = require "lm.names"
local settings = require "lm.settings"
local steps = require "lm.core.step"

---@alias lm.Type "text"|"numeric"|"bigint"|"date"|"timestamp"|"boolean"|"bytes"|"conflicts"|string

---@class lm.Column
---@field name string
---@field type lm.Type
---@field slot integer Where a batch holds it.
---@field blank? boolean From a source: it has no value, so its type yields to that of another file.
---@field met? lm.Met From a source whose cells each have a type of their own.

---@alias lm.Pull fun(): lm.Batch?

---@class lm.Flow
---@field name string What messages call it: a file or a table.
---@field columns lm.Column[] What users see, in order.
---@field hidden table<string, integer> Slots that ride along, such as `id`, `file`, `line` and `raw`.
---@field width integer How many slots a batch has after the last stage.
---@field widest? integer The most that it has after any step.
---@field zone? string Where its dates meet its times.
---@field bounded? boolean Loading more of it than the budget allows ends a `budget.within`.
---@field sparse? boolean Its batches have so few rows that sharing them among threads would not pay.
---@field bundles? lm.Bundles Where it starts, if that is a table read so.
---@field on_faults? fun(faults: lm.Fault[]) Takes settled faults. Without it, the first fault is raised.
---@field before_faults? fun(batch: lm.Batch) May take them first, in a quicker way.
---@field private source lm.Pull
---@field private steps lm.Step[] Those after the last Lua stage.
---@field private wrapper? fun(pull: lm.Pull): lm.Pull
---@field private resources { close: function }[]
local Flow = {}
Flow.__index = Flow

---@param name string
---@param columns { name: string, type: lm.Type, met: lm.Met? }[] They take the first slots.
---@param source lm.Pull Gives batches, then nil. It is not called again after that.
---@param hidden? string[] Names for the slots that follow.
---@return lm.Flow
function Flow.new(name, columns, source, hidden)
  local flow = { name = name, columns = {}, hidden = {}, width = #columns, source = source, steps = {}, resources = {} }
  for slot, column in ipairs(columns) do
    flow.columns[slot] = { name = column.name, type = column.type, slot = slot, met = column.met }
  end
  for _, role in ipairs(hidden or {}) do
    flow.width = flow.width + 1
    flow.hidden[role] = flow.width
  end
  return setmetatable(flow, Flow)
end

--- A batch of rows that Lua holds.
---@param columns { name: string, type: lm.Type }[]
---@param rows table[] Keyed by column name.
---@return lm.Batch
function Flow.batch_of(columns, rows)
  local batch = batches.new(#rows)
  for _, column in ipairs(columns) do
    local values = {}
    for i, row in ipairs(rows) do
      values[i] = row[column.name]
    end
    batch:add(values, column.type)
  end
  return batch
end

--- A flow of rows that Lua holds.
---@param name string
---@param columns { name: string, type: lm.Type }[]
---@param rows table[] Keyed by column name.
---@return lm.Flow
function Flow.of_rows(name, columns, rows)
  local done = 0
  return Flow.new(name, columns, function()
    local some = table.move(rows, done + 1, math.min(#rows, done + settings.chunk_rows), 1, {})
    done = done + #some
    return some[1] and Flow.batch_of(columns, some)
  end)
end

--- One flow after another, each opened when it is reached. Each gives its columns in its first slots.
---@generic T
---@param name string
---@param columns { name: string, type: lm.Type }[]
---@param items T[]
---@param open fun(item: T): lm.Flow?
---@return lm.Flow
function Flow.chain(name, columns, items, open)
  local at, pull = 0, nil
  local flow ---@type lm.Flow
  flow = Flow.new(name, columns, function()
    local batch = pull and pull()
    while not batch and at < #items do
      at = at + 1
      local part = open(items[at])
      pull = part and flow:own(part):pull()
      batch = pull and pull()
    end
    return batch
  end)
  return flow
end

--- The slots of some columns.
---@param columns lm.Column[]
---@return integer[]
function Flow.slots(columns)
  local slots = {}
  for i, column in ipairs(columns) do
    slots[i] = column.slot
  end
  return slots
end

--- The `count` slots that follow `before`.
---@param before integer
---@param count integer
---@return integer[]
function Flow.slots_after(before, count)
  local slots = {}
  for i = 1, count do
    slots[i] = before + i
  end
  return slots
end

--- The column of that name, in any letter case; raises if there is none.
---@param name string
---@param where? string What asked for it, such as "orders.lua:12: parse_date".
---@return lm.Column
function Flow:column(name, where)
  local column = names.find(self.columns, name)
  if not column then
    errors.raise(400, "%s%s", where and where .. ": " or "", names.no_column(self.columns, name, self.name))
  end
  return column --[[@as lm.Column]]
end

--- Makes `slot` the column of that name: in its place if there is one, else after the others.
---@param name string
---@param type lm.Type
---@param slot integer
function Flow:put(name, type, slot)
  local old, position = names.find(self.columns, name)
  self.columns[position or #self.columns + 1] = { name = old and old.name or name, type = type, slot = slot }
end

--- Appends a C step.
---@param step lm.Step
---@param added? integer How many slots it adds. Default 0.
---@return integer first The first of those.
function Flow:step(step, added)
  self.steps[#self.steps + 1] = step
  self.width = self.width + (added or 0)
  self.widest = math.max(self.widest or 0, self.width)
  return self.width - (added or 0) + 1
end

--- Appends a C step that adds one slot, and returns the slot.
---@param step lm.Step
---@return integer
function Flow:add(step)
  return self:step(step, 1)
end

--- Has `resource` closed with the flow.
---@generic T
---@param resource T
---@return T
function Flow:own(resource)
  self.resources[#self.resources + 1] = resource
  return resource
end

--- Releases what the flow holds. Sinks do this; so must whoever drops a flow unread.
function Flow:close()
  while #self.resources > 0 do
    table.remove(self.resources):close()
  end
end
Flow.__close = Flow.close

---@param batch lm.Batch
---@private
function Flow:check_faults(batch)
  if self.before_faults then
    self.before_faults(batch)
  end
  local faults = batch:take_faults(not self.on_faults)
  if faults and self.on_faults then
    self.on_faults(faults)
  elseif faults then
    local fault = faults[1]
    local subject = fault.slot and errors.show(fault.cells[fault.slot]) or "a row"
    errors.raise(400, "%s: %s %s", self.name, subject, fault.reason)
  end
end

--- Ends the stages so far, and returns what pulls batches through them. The caller owns each batch.
--- Use it to build a stage of your own, and give that to `continue`.
---@param singly? boolean They take one batch at a time, and so hold none back.
---@return lm.Pull
function Flow:pull(singly)
  ---@type lm.Pull?
  local source = self.source
  local pipe = self:own(steps.pipe(self.steps, singly or self.sparse))
  local wrapper = self.wrapper
  self.steps, self.wrapper = {}, nil
  local function pull()
    while source and pipe:has_room() do
      local batch = source()
      if batch then
        pipe:push(batch)
      else
        source = nil
      end
    end
    local batch = pipe:pop()
    if batch then
      self:check_faults(batch)
    end
    return batch
  end
  return wrapper and wrapper(pull) or pull
end

--- Has batches pass through `wrapper` where the stages next end, which costs no stage of its own.
---@param wrapper fun(pull: lm.Pull): lm.Pull
function Flow:wrap(wrapper)
  self.wrapper = wrapper
end

--- Makes `source` the flow's source from here on.
---@param source lm.Pull
function Flow:continue(source)
  self.source = source
end

--- Has `fn` called when the source has given its last batch, which may still be on its way.
---@param fn fun()
function Flow:at_end(fn)
  local source = self.source
  self.source = function()
    local batch = source()
    if not batch then
      fn()
    end
    return batch
  end
end

--- Drops the source's batches that `passes` refuses, before any step has worked on them.
---@param passes fun(batch: lm.Batch): boolean Called once for each.
function Flow:sift(passes)
  local source = self.source
  self.source = function()
    local batch = source()
    while batch and not passes(batch) do
      batch:close()
      batch = source()
    end
    return batch
  end
end

--- Appends a Lua stage. `fn` sees each batch in turn and may change it.
---@param fn fun(batch: lm.Batch)
---@param added? integer How many slots it adds. Default 0.
---@return integer first The first of those.
function Flow:each(fn, added)
  local pull = self:pull()
  self:continue(function()
    local batch = pull()
    if batch then
      fn(batch)
    end
    return batch
  end)
  self.width = self.width + (added or 0)
  return self.width - (added or 0) + 1
end

--- Looks ahead now, for a plan that depends on the data: shows `fn` each batch until it returns
--- true or the rows end. The flow still gives every batch afterwards.
---@param fn fun(batch: lm.Batch): boolean?
---@param singly? boolean As for `pull`.
function Flow:survey(fn, singly)
  local pull, spool = self:pull(singly), self:own(require("lm.spill.spool").new())
  for batch in pull do
    local enough = fn(batch)
    spool:put(batch)
    if enough then
      break
    end
  end
  self:continue(function()
    return spool:take() or pull()
  end)
end

--- The type of each of the slots, as the first batch has them.
---@return lm.Type[]
function Flow:types()
  local types = {}
  for slot = 1, self.width do
    types[slot] = "text"
  end
  self:survey(function(batch)
    for slot in ipairs(types) do
      types[slot] = batch:type(slot)
    end
    return true
  end)
  return types
end

--- Gives the flow exactly these columns: its own of the same names, converted, or else nulls.
---@param columns { name: string, type: lm.Type }[]
function Flow:conform(columns)
  local conformed, find = {}, names.finder(self.columns)
  for i, column in ipairs(columns) do
    local own = find(column.name)
    local slot = own and own.type == column.type and own.slot
      or self:add(own and steps.cast(own.slot, column.type, self.zone) or steps.constant(column.type, nil))
    conformed[i] = { name = column.name, type = column.type, slot = slot }
  end
  self.columns = conformed
end

--- Has the rows of `other`, which must have the same slots, come after the flow's own.
---@param other lm.Flow
---@return lm.Flow self
function Flow:follow(other)
  local pull, then_pull = self:pull(), self:own(other):pull()
  self:continue(function()
    return pull() or then_pull()
  end)
  return self
end

--- Leaves only the columns, in the first slots, and then the named hidden slots.
---@param hidden? string[]
function Flow:narrow(hidden)
  local slots, kept = Flow.slots(self.columns), {}
  for i, column in ipairs(self.columns) do
    self.columns[i] = { name = column.name, type = column.type, slot = i }
  end
  for _, role in ipairs(hidden or {}) do
    slots[#slots + 1] = self.hidden[role]
    kept[role] = self.hidden[role] and #slots
  end
  self:step(steps.select(slots))
  self.hidden, self.width = kept, #slots
end

--- The sink: `for batch in flow:batches() do`. A batch lasts until the next turn of the loop, and
--- leaving the loop closes the flow.
---@return lm.Pull, nil, nil, lm.Flow
function Flow:batches()
  local pull = self:pull()
  ---@type lm.Batch?
  local batch
  self:own {
    close = function()
      batch = batch and batch:close()
    end,
  }
  return function()
    batch = batch and batch:close()
    batch = pull()
    return batch
  end, nil, nil, self
end

--- Runs the flow to its end, for what its steps count or its stages do.
function Flow:finish()
  for batch in self:batches() do
    batch:close()
  end
end

--- Reads the flow up to its first row.
---@return boolean
function Flow:is_empty()
  for batch in self:batches() do
    if batch:size() > 0 then
      return false
    end
  end
  return true
end

--- `for row in flow:rows() do`, each row a table keyed by column name.
---@return (fun(): table?), nil, nil, lm.Flow
function Flow:rows()
  local pull, next_row = self:batches(), function() end
  local function iterate()
    local row = next_row()
    while not row do
      local batch = pull()
      if not batch then
        return self:close()
      end
      next_row = batch:each_record(self.columns)
      row = next_row()
    end
    return row
  end
  return iterate, nil, nil, self
end

--- All the rows, as a list.
---@return table[]
function Flow:list()
  local list = {}
  for row in self:rows() do
    list[#list + 1] = row
  end
  return list
end

return Flow
