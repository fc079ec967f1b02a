--- Joins two files with no manifest and no store. Only the right one is held in memory.
local Flow = require "lm.flow"
local Pairing = require "lm.join.pairing"
local files = require "lm.direct.files"
local lfs = require "lfs"
local make_plan = require "lm.join.plan"
local make_rows = require "lm.join.rows"
local paths = require "lm.paths"

--- A second flow of the rows of `flow`, to be read first. They wait in a spool meanwhile.
---@param flow lm.Flow
---@return lm.Flow
local function preview(flow)
  local pull, spool = flow:pull(), flow:own(require("lm.spill.spool").new())
  flow:continue(function()
    return spool:take() or pull()
  end)
  local ahead = Flow.new(flow.name, {}, function()
    local batch = pull()
    local copy = batch and batch:copy()
    if batch then
      spool:put(batch)
    end
    return copy
  end)
  ahead.columns, ahead.width = flow.columns, flow.width
  return ahead
end

---@class lm.FileJoin
---@field left string A path, or "-".
---@field right string
---@field encoding? string[] As `files.sources` takes them.
---@field declaration table `kind`, `max_rows`, and each side's `key` and `map`, in their normal form.
---@field notify fun(message: string)
---@field unmatched? fun(flow: lm.Flow) Reads the left rows that find nothing, before the others are given.

--- Gives the joined rows to `sink`.
---@param given lm.FileJoin
---@param sink fun(flow: lm.Flow)
return function(given, sink)
  local sources = files.sources({ given.left, given.right }, given.encoding)
  local left <close> = files.land({ from = sources[1] }, given.notify)
  local right <close> = files.land({ from = sources[2] }, given.notify)
  local function described(flow)
    return { name = flow.name, columns = flow.columns }
  end
  local setting = { where = "join", left = described(left), right = described(right), is_direct = true }
  local plan = make_plan(given.declaration, setting)
  local rereadable = given.left ~= "-" and lfs.attributes(paths.absolute(given.left), "mode") == "file"
  local pairing <close> = Pairing.new(plan, function(side, _, last)
    if last then
      return side.role == "left" and left or right
    end
    return rereadable and files.land({ from = sources[1] }, function() end) or preview(left)
  end)
  pairing:prepare()
  if given.unmatched then
    given.unmatched(pairing:matched({ reads = "one", only = "unmatched" }).flow)
  end
  sink((make_rows(pairing)))
end
