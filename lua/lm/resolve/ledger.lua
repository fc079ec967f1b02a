--- What a resolution keeps between runs. Each source has a ledger, a stored table that says where
--- each of its rows stands, why, and since when. What no longer holds moves to one table, the past.
local Flow = require "lm.flow"
local batches = require "lm.core.batch"
local keys = require "lm.core.key"
local names = require "lm.names"
local segments = require "lm.store.segments"
local settings = require "lm.settings"
local steps = require "lm.core.step"
local tables = require "lm.store.tables"

local ledger = {}

--- A node's `state.resolution`.
---@class lm.ResolutionState
---@field last_id integer
---@field issuer? string Eight hexadecimal digits, drawn when the first ids were given out.
---@field moment integer The last that was given out.
---@field sources string[] In the order declared.
---@field ledgers table<string, lm.StoredTable> By source.
---@field past? lm.StoredTable The ledgers' columns, then `source` and `ended`.
---@field past_batches integer How many numbers its row ids have used.
---@field origins? table<string, table<string, true>> By source: the tables that its rows were ever made from.

--- A row of a ledger, or of the past.
---@class lm.Standing
---@field entity integer
---@field identity string
---@field since integer
---@field rule? string What linked it...
---@field other_source? string ...and to which row.
---@field other? string
---@field probability? integer In ten-thousandths.
---@field columns? string Of a similar rule, each ended by a zero byte.
---@field shares? string For each of those, tenths of a bit in two bytes.
---@field source? string
---@field ended? integer

--- After the id, in the order of core/resolve/ledger.h.
local COLUMNS = {
  { name = "entity", type = "bigint" },
  { name = "identity", type = "text" },
  { name = "since", type = "bigint" },
  { name = "rule", type = "text" },
  { name = "other_source", type = "text" },
  { name = "other", type = "text" },
  { name = "probability", type = "bigint" },
  { name = "columns", type = "bytes" },
  { name = "shares", type = "bytes" },
  { name = "open_rule", type = "text" },
  { name = "candidates", type = "text" },
}

local MOMENTS_A_SECOND = 1000000

---@return lm.ResolutionState
function ledger.new()
  return { last_id = 0, moment = 0, sources = {}, ledgers = {}, past_batches = 0 }
end

--- A number for now that is above all earlier ones, so that events of one second keep their order.
---@param state lm.ResolutionState
---@return integer
function ledger.moment(state)
  state.moment = math.max(state.moment + 1, os.time() * MOMENTS_A_SECOND)
  return state.moment
end

---@param moment integer
---@return string
function ledger.time(moment)
  return os.date("!%Y-%m-%dT%H:%M:%SZ", moment // MOMENTS_A_SECOND) --[[@as string]]
end

--- Tells the resolver the ids that a source's rows had.
---@param job lm.Job
---@param stored lm.StoredTable
---@param step lm.Step
function ledger.recall(job, stored, step)
  local flow = job:read(stored, { columns = { stored.columns[1] }, hidden = { "id" } })
  flow:step(steps.select { flow.hidden.id, flow.columns[1].slot })
  flow:step(flow:own(step))
  flow:finish()
end

--- Drops a source's ledger, and moves the rows that `step` keeps, or all, to the past.
---@param job lm.Job
---@param state lm.ResolutionState
---@param source string
---@param step? lm.Step
---@return boolean all Whether it had rows, and every one moved.
local function retire(job, state, source, step)
  local stored = state.ledgers[source]
  local flow = tables.read_whole(job.session, stored)
  if step then
    flow:step(flow:own(step))
  end
  flow:put("source", "text", flow:add(steps.constant("text", source)))
  flow:put("ended", "bigint", flow:add(steps.constant("bigint", state.moment)))
  local numbering = keys.number_rows(state.past_batches)
  flow.hidden.id = flow:add(numbering)
  state.past = state.past or tables.describe(job.node.place, flow, {})
  local before = state.past.rows
  tables.append(job.session, state.past, flow)
  state.past_batches, state.ledgers[source] = state.past_batches + numbering:counts(), nil
  segments.drop(job.session, stored.segment)
  return stored.rows > 0 and state.past.rows - before == stored.rows
end

---@param job lm.Job
---@param rows integer
---@param step lm.Step
---@return lm.StoredTable
local function write(job, rows, step)
  local flow = Flow.new(job.node.place, {}, function()
    rows = rows - settings.chunk_rows
    return rows > -settings.chunk_rows and batches.new(0) or nil
  end, { "id" })
  local first = flow:step(flow:own(step), #COLUMNS)
  for i, column in ipairs(COLUMNS) do
    flow:put(column.name, column.type, first + i - 1)
  end
  return job:store(flow)
end

--- Removes the assertions on the identities that a source no longer has.
---@param job lm.Job
---@param stored? lm.StoredTable Its ledger.
---@param source string
local function forget_assertions(job, stored, source)
  local count = require("lm.resolve.assertions").forget(job.session, job.node.place, source, function(identity)
    return stored ~= nil and not job:read(stored, { ids = { require("lm.resolve.rows").key(identity) } }):is_empty()
  end)
  if count > 0 then
    local note = "%s: the new mask changes the identities of %s, and so removes %s"
    job.notify(note:format(job.node.name, source, names.count(count, "assertion")))
  end
end

--- Replaces the ledgers by those of a resolver that has been resolved.
---@param job lm.Job
---@param state lm.ResolutionState
---@param resolver lm.Resolver
---@param sources { name: string, rows: integer, origins: table<string, true>? }[]
function ledger.save(job, state, resolver, sources)
  local now, numbers, renamed = ledger.moment(state), {}, {}
  state.sources, state.issuer = names.of(sources), state.issuer or job.run.transaction:sub(1, 8)
  for number, source in ipairs(state.sources) do
    numbers[source] = number
  end
  for _, source in ipairs(names.sorted(state.ledgers)) do
    local is_renamed = retire(job, state, source, numbers[source] and resolver:supersede(numbers[source]))
    renamed[#renamed + 1] = is_renamed and job:forgets() and source or nil
  end
  -- A mask that changed every row of a source may be over its identities, which the past holds.
  if renamed[1] then
    segments.drop(job.session, state.past.segment)
    state.past = nil
  end
  state.origins = state.origins or {}
  for number, source in ipairs(sources) do
    state.origins[source.name] = state.origins[source.name] or {}
    for origin in pairs(source.origins or {}) do
      state.origins[source.name][origin] = true
    end
    state.ledgers[source.name] = write(job, source.rows, resolver:ledger(number, now, settings.chunk_rows))
  end
  for _, source in ipairs(job:forgets() == "all" and renamed or {}) do
    forget_assertions(job, state.ledgers[source], source)
  end
end

return ledger
