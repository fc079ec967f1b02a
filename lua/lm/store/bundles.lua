--- Gives a segment's chunks as batches to decode: several at a time as more are taken, and without those that
--- their outlines rule out.
local checksums = require "lm.store.checksums"
local settings = require "lm.settings"

--- How many chunks' worth of cells the columns of a bundle may have, and so stay in a core's cache.
local CELLS = 14

--- The same for all that will be computed from them, to bound the memory of a long formula.
local ALL_CELLS = 128

--- So many tests are enough to rule out what can be, and each mix of them is a statement to keep.
local MOST_TESTS = 4

local LISTING = "SELECT first, rows, body, patched, twin IS body FROM chunks LEFT JOIN bodies ON id = body "
  .. "WHERE segment = ? AND first %s CAST(? AS BLOB) AND (patched OR %s) ORDER BY first %s"

---@class lm.Bundles
---@field ahead? fun(): lm.SlotCondition[]? Asked before each: what rows must meet from now on, if that has changed.
---@field private session lm.Session
---@field private segment integer
---@field private with_ids integer[]
---@field private columns table<integer, { position: integer, type: lm.Type }>
---@field private tests lm.OutlineTest[]
---@field private latest lm.OutlineTest[] From `ahead`.
---@field private listing? lm.OutlineTest
---@field private backwards? boolean
---@field private after? string
---@field private rows integer
local Bundles = {}
Bundles.__index = Bundles

---@param session lm.Session
---@param segment integer
---@param with_ids integer[] The position of the ids, and then of what each slot holds.
---@param columns lm.Column[] In the first slots.
---@return lm.Bundles
function Bundles.new(session, segment, with_ids, columns)
  checksums.verify(session.database, "chunks", segment)
  local self = { session = session, segment = segment, with_ids = with_ids, tests = {}, latest = {}, rows = 0 }
  self.columns = {}
  for slot, column in ipairs(columns) do
    self.columns[slot] = { position = with_ids[1 + slot], type = column.type }
  end
  return setmetatable(self, Bundles)
end

--- Says that no row is wanted unless it meets a filter's conditions. Their slots are as they were read.
---@param conditions lm.SlotCondition[]
function Bundles:expect(conditions)
  for _, test in ipairs(require("lm.store.outlines").tests(conditions, self.columns)) do
    self.tests[#self.tests + 1] = #self.tests < MOST_TESTS and test or nil
  end
  self.listing = nil
end

--- Has the last chunk come first, unless some have been taken.
function Bundles:reverse()
  if not self.after then
    local found = self.session.database:run("SELECT max(first) AS last FROM chunks WHERE segment = ?", self.segment)
    self.after, self.backwards, self.listing = (found[1].last or "") .. "\0", true, nil
  end
end

---@return lm.OutlineTest
---@private
function Bundles:list()
  local texts, listing = { "1" }, {}
  for _, tests in ipairs { self.latest, self.tests } do
    for _, test in ipairs(tests) do
      texts[#texts + 1] = test.sql
      table.move(test, 1, #test, #listing + 1, listing)
    end
  end
  local way = self.backwards and { "<", "DESC" } or { ">", "" }
  listing.sql = LISTING:format(way[1], table.concat(texts, " AND "), way[2])
  return listing
end

---@param slots integer How many the batch will come to have.
---@return lm.Batch?
function Bundles:next(slots)
  local conditions, database = self.ahead and self.ahead(), self.session.database
  if conditions then
    self.latest, self.listing = require("lm.store.outlines").tests(conditions, self.columns), nil
  end
  self.listing = self.listing or self:list()
  self.after = self.after or ""
  local most = CELLS * settings.chunk_rows // math.max(2, #self.with_ids - 1)
  self.rows =
    math.min(most, ALL_CELLS * settings.chunk_rows // math.max(1, slots), self.rows + settings.chunk_rows // 4 + 1)
  local limits = { with_ids = self.with_ids, rows = self.rows, bytes = settings.chunk_bytes // 4 }
  local batch, last = database:bundle(limits, self.listing.sql, self.segment, self.after, table.unpack(self.listing))
  self.after = last or self.after
  return batch
end

return Bundles
