--- Reads which rows a window's frame has, and gives up on frames that a plan cannot follow.
local Stage = require "lm.sql.plan.stage"

local frames = {}

--- As many rows as a frame spans are held in memory.
local FARTHEST = 1 << 16

local SIGNS = { PRECEDING = -1, FOLLOWING = 1 }

--- A number of rows.
---@param spelled? string
---@return integer
function frames.distance(spelled)
  local rows = math.tointeger(tonumber((spelled or ""):match "^%d+$" or ""))
  return Stage.need(rows and rows <= FARTHEST and rows or nil)
end

---@param bound string
---@return integer
local function offset_of(bound)
  local rows, side = bound:match "^(%S+) (%a+)$"
  return bound == "CURRENT ROW" and 0 or frames.distance(rows) * Stage.need(SIGNS[side])
end

---@param window lm.SqlWindow
---@return lm.FrameBounds
function frames.bounds(window)
  Stage.need(not window.is_based)
  local written = window.frame == "" and "RANGE UNBOUNDED PRECEDING" or window.frame:upper()
  local unit, first, last = written:match "^(%a+) BETWEEN (.-) AND (.*)$"
  if not unit then
    last, unit, first = "CURRENT ROW", written:match "^(%a+) (.*)$"
  end
  if first == "UNBOUNDED PRECEDING" and last == "UNBOUNDED FOLLOWING" then
    return { to = "partition" }
  elseif unit ~= "ROWS" then
    Stage.need(first == "UNBOUNDED PRECEDING" and last == "CURRENT ROW")
    return { to = window.order[1] and "peers" or "partition" }
  end
  local from, to = first ~= "UNBOUNDED PRECEDING" and offset_of(first) or nil, offset_of(last)
  Stage.need((from or to) <= to)
  return { from = from, to = to }
end

return frames
