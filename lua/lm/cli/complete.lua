--- Completes what is being typed at the prompt: globals, fields, methods and the names of tables.
local declare = require "lm.manifest.declare"
local lm = require "lm" --[[@as lm]]
local names = require "lm.names"

local complete = {}

--- Adds the keys of a value, and those that it inherits.
---@param value any
---@param found table<string, any>
local function add_members(value, found)
  local seen = {}
  while value ~= nil and not seen[value] do
    seen[value] = true
    for key, member in next, type(value) == "table" and value or {} do
      if type(key) == "string" and key:find "^%a[%w_]*$" and found[key] == nil then
        found[key] = member
      end
    end
    local class = debug.getmetatable(value)
    value = type(class) == "table" and rawget(class, "__index") or nil
  end
end

--- The members of `lm` and `lm.hooks` are loaded on first use, so they are asked for by name.
---@param value any
---@return string[]
local function lazy_members(value)
  local list = {}
  local groups = value == lm and { declare.kinds "node", declare.kinds "source", { "decimal", "date", "time", "fold" } }
    or value == lm.hooks and { declare.kinds "hook" }
    or {}
  for _, group in ipairs(groups) do
    table.move(group, 1, #group, #list + 1, list)
  end
  return list
end

---@param path string Names joined by dots; empty for the globals.
---@param methods boolean Whether only functions will do.
---@param globals table
---@return string[]
local function members(path, methods, globals)
  ---@type any
  local value = globals
  local found, list = {}, {}
  for name in path:gmatch "[^.]+" do
    value = type(value) == "table" and value[name] or nil
  end
  add_members(value, found)
  for _, name in ipairs(lazy_members(value)) do
    found[name] = true
  end
  for _, name in ipairs(names.sorted(found)) do
    list[#list + 1] = (not methods or type(found[name]) == "function") and name or nil
  end
  return list
end

---@param hub lm.Hub
---@return string[]
local function table_names(hub)
  local list = {}
  for _, described in ipairs(hub:schema {}) do
    table.move({ described.name, described.table }, 1, 2, #list + 1, list)
  end
  return list
end

--- The ways in which a line may go on.
---@param line string Up to the cursor.
---@param globals table
---@return string[] endings
function complete.endings(line, globals)
  local candidates
  local typed = line:match "[%w_]%s*%(?%s*[\"']([^\"'()]*)$"
  if typed and select(2, line:gsub("[\"']", "")) % 2 == 1 then
    candidates = table_names(globals.hub)
  else
    local path, separator
    path, separator, typed = line:match("[%w_.:]*$"):match "^(.-)([.:]?)([%w_]*)$"
    candidates = (path ~= "" or separator == "") and members(path, separator == ":", globals) or {}
  end
  local endings = {}
  for _, candidate in ipairs(candidates) do
    endings[#endings + 1] = candidate:sub(1, #typed) == typed and candidate:sub(#typed + 1) or nil
  end
  return endings
end

return complete
