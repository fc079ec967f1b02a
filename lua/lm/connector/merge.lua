--- Brings new rows into a connector's table: after the others, or each in place of the one that has
--- its key. A few are patched in; many, or a change of columns, write the table anew.
local change = require "lm.core.change"
local keyed = require "lm.connector.keyed"
local landing = require "lm.connector.landing"
local retype = require "lm.connector.retype"
local segments = require "lm.store.segments"
local sort = require "lm.sort"
local tables = require "lm.store.tables"

local merge = {}

local HIDDEN = { id = "bytes", file = "text", line = "bigint" }

--- One row for each key: the last, with the id of the first.
---@param job lm.Job
---@param rows lm.Flow
---@return lm.Flow
local function replaced(job, rows)
  local flow = sort.by_key(rows, keyed.key(job, rows), HIDDEN)
  flow.hidden.id = flow:add(change.one_a_key(flow.hidden.id))
  return flow
end

--- Makes the table of the last row of each key, in the place of its first.
---@param job lm.Job
---@param rows lm.Flow As `retype.read` gives them.
function merge.write_latest(job, rows)
  local merged = replaced(job, rows)
  landing.write(job, sort.by_key(merged, merged.hidden.id, { file = HIDDEN.file, line = HIDDEN.line }))
end

---@param job lm.Job
---@param staged lm.StoredTable
local function patch_in(job, staged)
  local stored = job.state.table --[[@as lm.StoredTable]]
  local new = retype.read(job, staged, stored.columns)
  if not job.declaration.key then
    return job:patch(tables.like(stored), new)
  end
  local keys = retype.read(job, staged, stored.columns)
  local old = keyed.index(job):fetch(require("lm.change.subset").values(keys, keyed.key(job, keys)))
  job:patch(old, replaced(job, retype.read(job, old, stored.columns):follow(new)))
end

---@param job lm.Job
---@param old lm.StoredTable
---@param staged lm.StoredTable
---@param columns lm.StoredColumn[]
local function write_anew(job, old, staged, columns)
  local earlier, later = retype.read(job, old, columns), retype.read(job, staged, columns)
  if not job.declaration.key then
    return landing.write(job, earlier:follow(later))
  elseif job.redeclared then
    keyed.check(job, old)
  end
  merge.write_latest(job, earlier:follow(later))
end

---@param job lm.Job
---@param flow lm.Flow The new rows, after the hooks.
---@param source_columns? lm.StoredColumn[] What they had before those, if they come from the source.
---@param is_cut? boolean As in lm.LandContext.
---@return boolean overlaps Whether any took the place of another.
function merge.bring(job, flow, source_columns, is_cut)
  local stored = job.state.table --[[@as lm.StoredTable]]
  local old = job.redeclared and require "lm.connector.carry"(job, source_columns or {}, is_cut) or stored
  local staged = landing.stage(job, flow)
  if job.declaration.key and not is_cut then
    keyed.check(job, staged, true)
  end
  local total, columns, same = old.rows + staged.rows, retype.columns(job, old, staged)
  if same and not job.redeclared and staged.rows <= tables.few(stored) then
    patch_in(job, staged)
  else
    write_anew(job, old, staged, columns)
  end
  segments.drop(job.session, staged.segment)
  segments.drop(job.session, old ~= stored and old.segment or nil)
  return job.state.table.rows < total
end

return merge
