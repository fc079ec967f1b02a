--- A digest of a declaration that changes when what it does may have: its fields, the code of its
--- functions, and the values that those can reach. Moving it within a file changes nothing.
local system = require "lm.core.system"

--- How the source name of each of lm's own functions starts, be it compiled or not.
local OWN_SOURCE = debug.getinfo(1, "S").source:match "^(.*/)manifest/"

--- Libraries are known by name, and not looked into.
---@return table<any, string>
local function libraries()
  local known = {}
  for name, module in pairs(package.loaded) do
    known[module] = name
  end
  return known
end

--- What a C function is called in the libraries that are always there, such as "string.upper".
---@param fn function
---@return string
local function standard_name(fn)
  local first
  for _, library in ipairs { "_G", "math", "os", "string", "table", "utf8" } do
    for name, member in pairs(package.loaded[library]) do
      name = member == fn and library .. "." .. tostring(name)
      first = name and (not first or name < first) and name or first
    end
  end
  return first or "C"
end

--- A function's code without the lines at which it starts and ends.
---@param fn function
---@return string
local function code_of(fn)
  local info = debug.getinfo(fn, "S")
  if info.what == "C" then
    return standard_name(fn)
  elseif info.source:sub(1, #OWN_SOURCE) == OWN_SOURCE then
    return info.short_src:match "[^/]*$" .. info.linedefined
  end
  -- After the header and the upvalue count come a missing name and two varints, the lines.
  return string.dump(fn, true):sub(34):match "^[\0-\127]*[\128-\255][\0-\127]*[\128-\255](.*)$"
end

--- Adds the modules that some code may `require` by name, and those that they may.
---@param code string
---@param modules table<string, string>
---@param found table<string, string>
---@return table<string, string> found
local function required_by(code, modules, found)
  for file, text in pairs(code:find("require", 1, true) and modules or {}) do
    local name = file:gsub("/init%.lua$", ".lua"):match "([^/]*)%.lua$"
    if not found[file] and code:find(name, 1, true) then
      found[file] = text
      required_by(text, modules, found)
    end
  end
  return found
end

---@param declaration table
---@param modules? table<string, string> The texts that a function may `require` when it runs.
---@return string
---@return lm.Index[] indexes Those from `lm.index` that it can reach.
return function(declaration, modules)
  local parts, seen, count, indexes = {}, libraries(), 0, {}
  local function visit(value)
    local kind = type(value)
    if kind ~= "table" and kind ~= "function" then
      local shown = kind == "number" and ("%q"):format(value) or tostring(value):gsub("^([%w.*]+): 0x%x+$", "%1")
      parts[#parts + 1] = kind .. #shown .. ":" .. shown
      return
    elseif seen[value] then
      parts[#parts + 1] = "seen:" .. seen[value]
      return
    end
    count = count + 1
    seen[value] = tostring(count)
    if kind == "function" then
      parts[#parts + 1] = code_of(value)
      visit(required_by(parts[#parts], modules or {}, {}))
      for i = 1, debug.getinfo(value, "u").nups do
        visit((select(2, debug.getupvalue(value, i))))
      end
      return
    end
    indexes[#indexes + 1] = rawget(value, "_as") == "index" and value or nil
    local keys = {}
    for key in next, value do
      keys[#keys + 1] = key ~= "_where" and { key, type(key) .. tostring(key) } or nil
    end
    table.sort(keys, function(a, b)
      return a[2] < b[2]
    end)
    for _, key in ipairs(keys) do
      visit(key[1])
      visit(rawget(value, key[1]))
    end
    visit(not rawget(value, "_as") and getmetatable(value))
    parts[#parts + 1] = "end"
  end
  visit(declaration)
  return system.hash(table.concat(parts, "\0")), indexes
end
