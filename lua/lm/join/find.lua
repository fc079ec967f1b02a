--- Finds each row's matches in an index. Where they could make a batch large, it is cut in pieces;
--- otherwise this is one step, and the flow has no stage on this thread.
local joins = require "lm.core.join"
local settings = require "lm.settings"

--- How many chunks' worth of rows or bytes the matches of one batch may be.
local SLACK = 16

--- Gives the pieces of each batch in turn.
---@param pull lm.Pull
---@param pieces_of fun(batch: lm.Batch): lm.Pull
---@return lm.Pull
local function in_pieces(pull, pieces_of)
  local batch, next_piece
  return function()
    local piece = next_piece and next_piece()
    while not piece do
      batch = batch and batch:close() or pull()
      if not batch then
        return nil
      end
      next_piece = pieces_of(batch)
      piece = next_piece()
    end
    return piece
  end
end

--- The rows that `step` got through, and then those that it left, as it gets through them.
---@param step lm.Step
---@return fun(batch: lm.Batch): lm.Pull
local function resuming(step)
  return function(batch)
    local done = 0
    return function()
      local piece = done == 0 and batch:copy() or joins.rest(batch, done):run(step)
      done = done + piece:size()
      return piece:size() > 0 and piece or piece:close()
    end
  end
end

--- Each row once for each of its matches.
---@param rows integer
---@return fun(batch: lm.Batch): lm.Pull
local function spreading(rows)
  return function(batch)
    local row, match, piece = 0, 0, nil
    return function()
      if row < batch:size() then
        piece, row, match = joins.spread(batch, row, match, rows, SLACK * settings.chunk_bytes)
        return piece
      end
    end
  end
end

--- The slots of a flow that are looked up.
---@class lm.Sought
---@field key integer
---@field values integer[] One for each range, or for each other index.
---@field sifts? boolean `refine` reads every match.
---@field refine? fun(matches: integer): integer Adds steps before rows are repeated. Matches must stay the last slot.

---@param flow lm.Flow
---@param index lm.HashIndex
---@param sought lm.Sought
---@param reads "one"|"all"|"each" What later steps read of a row's matches; for "each" the row is repeated.
---@return integer matches The slot.
---@return { matched: integer, unmatched: integer } counts Of the rows, once the flow is closed.
return function(flow, index, sought, reads)
  local _, most, widest = index:size()
  local fitting, rows = math.max(1, SLACK * settings.chunk_bytes // math.max(1, widest)), 2 * settings.chunk_rows
  local many = most > 1 and (reads == "all" or #sought.values > 0 or sought.sifts)
  local budget = (many or fitting < rows) and math.min(fitting, SLACK * rows) or nil
  local spreads = most > 1 and reads == "each"

  local step = flow:own(index:find(sought.key, sought.values, budget))
  local matches, counts = flow:add(step), {}
  flow:own {
    close = function()
      counts.matched, counts.unmatched = step:counts()
    end,
  }
  local pull = budget and in_pieces(flow:pull(), resuming(step))
  if pull then
    flow:continue(pull)
  end
  if sought.refine then
    matches, pull = sought.refine(matches), nil
  end
  if spreads then
    flow:continue(in_pieces(pull or flow:pull(), spreading(math.min(fitting, rows))))
  end
  return matches, counts
end
