--- Finds in a function's compiled code which columns of a row it reads, so that it need not be given the others.
--- That is known only if all it does with the row is to test it, and to take fields that it names.
local caseless = require("lm.core.system").caseless

--- How the dump of a function starts in Lua 5.4, and how long its whole header is.
local SIGNATURE, HEADER_SIZE = "\27Lua\x54\0", 32

--- Operations, by their numbers in lopcodes.h.
local GETFIELD, TESTSET, CLOSURE = 14, 67, 79

--- For each operation, which of its operands A, B and C could hand on or change a row. A lower-case C does so unless it
--- names a constant.
local USES = {}
for numbers, operands in pairs {
  ["1-11 19 47 48 51 53 55 68-70 72-78 80"] = "A",
  ["0 13 14 21-33 46 49 50 52 57-59 67"] = "AB",
  ["12 34-45"] = "ABC",
  ["16 20"] = "ABc",
  ["17 18"] = "Ac",
  ["15"] = "c",
  ["54 56 60-66 71 81 82"] = "",
} do
  for first, last in numbers:gmatch "(%d+)%-?(%d*)" do
    for number = tonumber(first), tonumber(last) or tonumber(first) do
      USES[number] = operands
    end
  end
end

--- The sizes of constants by their tags. Strings, which are not here, say theirs.
local CONSTANT_SIZES = { [0] = 0, [1] = 0, [17] = 0, [3] = 8, [19] = 8 }

---@param dump string
---@param at integer
---@return integer number
---@return integer next
local function read_size(dump, at)
  local number = 0
  repeat
    local byte = dump:byte(at)
    number, at = number << 7 | byte & 0x7F, at + 1
  until byte >= 0x80
  return number, at
end

---@param dump string Without debug information.
---@return integer[] instructions
---@return table<integer, string> strings By their numbers among the constants.
local function parse(dump)
  local at, instructions, strings = HEADER_SIZE + 1, {}, {}
  local count
  for _ = 1, 3 do -- The source's name, and the first line and the last.
    _, at = read_size(dump, at)
  end
  count, at = read_size(dump, at + 3)
  for i = 1, count do
    instructions[i], at = string.unpack("=I4", dump, at)
  end
  count, at = read_size(dump, at)
  for number = 0, count - 1 do
    local size = CONSTANT_SIZES[dump:byte(at)]
    at = at + 1
    if not size then
      size, at = read_size(dump, at)
      size = size - 1
      strings[number] = dump:sub(at, at + size - 1)
    end
    at = at + size
  end
  return instructions, strings
end

--- The fields that are taken of what a register holds, without case; or nil if more is done with it.
---@param dump string
---@param register integer
---@return table<string, string>? As they are written.
local function fields_taken(dump, register)
  local instructions, strings = parse(dump)
  local fields = {}
  for _, word in ipairs(instructions) do
    local operation, flag = word & 0x7F, word >> 15 & 1 == 1
    local operands = { A = word >> 7 & 0xFF, B = word >> 16 & 0xFF, C = word >> 24 }
    operands.c = not flag and operands.C or nil
    if operation == GETFIELD and operands.B == register then
      fields[caseless(strings[operands.C])], operands.B = strings[operands.C], nil
    elseif operation == TESTSET and not flag then
      operands.B = nil -- `row and ...` hands on only a nil.
    elseif operation == CLOSURE then
      return nil
    end
    for operand in USES[operation]:gmatch "." do
      if operands[operand] == register then
        return nil
      end
    end
  end
  return fields
end

---@param fn function
---@param place integer Of the row among its arguments.
---@param columns lm.Column[]
---@return lm.Column[] Those that it may read.
---@return string[] others The fields that it is known to take, and that are no columns.
return function(fn, place, columns)
  local info = debug.getinfo(fn, "Su")
  local dump = info.what ~= "C" and not info.isvararg and string.dump(fn, true) or ""
  local fields = dump:sub(1, #SIGNATURE) == SIGNATURE and (place > info.nparams and {} or fields_taken(dump, place - 1))
  local read, others, met = {}, {}, {}
  for _, column in ipairs(columns) do
    local name = caseless(column.name)
    read[#read + 1], met[name] = (not fields or fields[name]) and column or nil, true
  end
  for name, written in pairs(fields or {}) do
    others[#others + 1] = not met[name] and written or nil
  end
  table.sort(others)
  return read, others
end
