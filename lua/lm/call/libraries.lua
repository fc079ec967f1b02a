--- The parts of the standard library that touch nothing outside, and so are alike in every Lua state, unless a user
--- has changed them.
local calls = require "lm.core.call"

local libraries = { NAMES = { "math", "string", "table", "utf8" } }

--- A C function without upvalues has one address in all states. Other functions and tables are each state's own.
local DESCRIBE = ([[
local lines, tables = {}, { %s, getmetatable "" }
for i, members in ipairs(tables) do
  for name, member in pairs(members) do
    local info = type(member) == "function" and debug.getinfo(member, "Su")
    local is_own = info and info.nups > 0 or type(member) == "table"
    lines[#lines + 1] = i .. tostring(name) .. (is_own and (info and info.what or "{}") or tostring(member))
  end
end
table.sort(lines)
return table.concat(lines, " ") .. tostring(getmetatable("").__index == string and not getmetatable(string))]]):format(
  table.concat(libraries.NAMES, ", ")
)

local usual

--- Whether they are as in a new state.
---@return boolean
function libraries.are_usual()
  usual = usual or calls.elsewhere(DESCRIBE)
  return select(2, pcall(assert(load(DESCRIBE)))) == usual
end

return libraries
