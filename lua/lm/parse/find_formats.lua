--- The formats that parse_date tries when it is given none. They make three readings, which differ
--- only where digits alone leave the order of day, month and year open.
local choose = require "lm.parse.choose"
local parse = require "lm.core.parse"

local WEEKDAY = "[E[.][,] ]"
local CLOCK = "H:mm[:ss[.S][,S]][[ ]a][[ ]X]"
local TIME = "['T'" .. CLOCK .. "][[,] ['at ']" .. CLOCK .. "][[,] ['at ']h[ ]a]"
local DAY = "d['st']['nd']['rd']['th']"

local ORDERS = {
  { name = "day first", "d/M/yyyy", "d/M/yy" },
  { name = "month first", "M/d/yyyy", "M/d/yy" },
  { name = "year first", "yy/MM/dd" },
}

local NAMED = {
  DAY .. "[.] ['of ']['de ']MMM[,] ['de ']yyyy",
  "MMM " .. DAY .. "[,] yyyy",
  "d[-][/][.]MMM[-][/][.]yyyy",
  "d[-][/][ ]MMM[-][/][ ]yy",
  "MMM[-][/]d[-][/]yyyy",
  "MMM d, yy",
  "yyyy[-][/][ ]MMM[-][/][ ]d",
  "yyyy'年'M'月'd'日'",
}

---@param order string[]
---@return string[]
local function formats_of(order)
  local formats = {}
  for _, date in ipairs { "yyyy/M/d", table.unpack(order) } do
    for _, mark in ipairs { "-", "/", ".[ ]" } do
      formats[#formats + 1] = WEEKDAY .. date:gsub("/", mark) .. TIME
    end
  end
  for _, date in ipairs(NAMED) do
    formats[#formats + 1] = WEEKDAY .. date .. TIME
  end
  formats[#formats + 1] = "yyyyMMdd[['T'][ ]HHmm[ss[.S]][X]]"
  formats[#formats + 1] = "E MMM d H:mm:ss [X ]yyyy"
  formats[#formats + 1] = "d/MMM/yyyy:" .. CLOCK
  return formats
end

--- What the time after a date becomes in a pattern, piece by piece.
local TIME_PIECES = {
  { "%d%d?:%d%d", "HH:mm" },
  { "(mm):%d%d", "%1:ss" },
  { "(ss[.,])%d+", "%1SSS" },
  { "HH(.-)[AaPp]%.?[Mm]%.?", "h%1a" },
  { "%d%d?( ?)[AaPp]%.?[Mm]%.?", "h%1a" },
  { "[UG][TM][CT][-+:%d]*$", "XXX" },
  { "[-+]%d[:%d]*$", "XXX" },
  { "Z$", "XXX" },
  { "T", "'T'" },
  { "at ", "'at '" },
}

--- The option that reads `value`, a date in digits, in one of the orders.
---@param reading integer
---@param value string
---@return string
local function option(reading, value)
  local parts = "^%s*(%D*)%d+(%D+)%d+%D+(%d+)(.-)%s*$"
  -- Full-width digits are not among Lua's.
  local weekday, mark, year, time = (value:find(parts) and value or "1/1/2000"):match(parts)
  local date = ({ "dd/MM/", "MM/dd/" })[reading]
  date = date and date .. ("y"):rep(#year) or "yy/MM/dd"
  for _, piece in ipairs(TIME_PIECES) do
    time = time:gsub(piece[1], piece[2], 1)
  end
  return ('formats = { "%s%s%s" }'):format(weekday:gsub("%a+", "E"), date:gsub("/", mark), time)
end

local find_formats = {}

--- The formats of each reading.
---@return string[][]
function find_formats.readings()
  local readings = {}
  for i, order in ipairs(ORDERS) do
    readings[i] = formats_of(order)
  end
  return readings
end

--- Adds a slot with a column's dates, read by the formats that it is found to have.
---@param flow lm.Flow
---@param hook lm.Declaration
---@param context lm.LandContext
---@param name string
---@param slot integer Of the column's text.
---@param reader fun(formats: string[], has_time: boolean, mismatch: string): lm.Step, lm.Type
---@return integer slot
---@return lm.Type
function find_formats.read(flow, hook, context, name, slot, reader)
  local readings = find_formats.readings()
  return choose(flow, hook, context, {
    name = name,
    slot = slot,
    count = #readings,
    judge = parse.judge_dates(slot, readings, hook.pivot),
    option = option,
    awaits_time = true,
    reader = function(chosen, has_time, alone)
      local mismatch = alone and ("is not a date written %s, as others in the column are"):format(ORDERS[chosen].name)
        or 'is not a date in a usual form; name its form, as in formats = { "dd/MM/yyyy" } or { "excel_date" }'
      return reader(readings[chosen], has_time, mismatch)
    end,
  })
end

return find_formats
