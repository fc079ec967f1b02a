--- Writes a chunk that makes a copy of a value in another Lua state: plain data, Lua functions with
--- the upvalues and globals they use, and the parts of the standard library that touch nothing outside.
local libraries = require "lm.call.libraries"
local values = require "lm.core.value"

--- Past this, copying for each thread would cost more than threads save.
local MAX_STATEMENTS = 200000

local GLOBALS = "assert error getmetatable ipairs next pairs pcall rawequal rawget rawlen rawset select setmetatable \z
  tonumber tostring type xpcall"
local MODULES = { "lm", "lm.core.key", "lm.core.system", "lm.core.value" }

---@class lm.Recipe
---@field statements string[]
---@field known table<any, string> The expression for each value that the other state has.
---@field upvalues table<any, string> For each upvalue, the function and index that first had it.
---@field count integer
local Recipe = {}
Recipe.__index = Recipe

---@param format string
---@param ... any
function Recipe:write(format, ...)
  assert(#self.statements < MAX_STATEMENTS)
  self.statements[#self.statements + 1] = format:format(...)
end

---@param expression string
---@return string name
function Recipe:define(expression)
  self.count = self.count + 1
  self:write("made[%d] = %s", self.count, expression)
  return ("made[%d]"):format(self.count)
end

--- Copies the globals that compiled code may read: those named by one of its short strings, which
--- it holds as a byte for the length and then the text.
---@param environment table
---@param code string
---@return string
function Recipe:globals(environment, code)
  local copy = self:define "{}"
  for size, word in code:gmatch "([\x82-\xFF])([%a_][%w_]*)" do
    local name = word:sub(1, size:byte() - 0x81)
    if environment[name] ~= nil then
      self:write("%s[%q] = %s", copy, name, self:expression(environment[name]))
    end
  end
  return copy
end

---@param fn function
function Recipe:copy_function(fn)
  local copy = self:define(("load(%q)"):format(string.dump(fn)))
  self.known[fn] = copy
  for i = 1, debug.getinfo(fn, "u").nups do
    local name, value = debug.getupvalue(fn, i)
    local id = debug.upvalueid(fn, i)
    if name == "_ENV" then
      self:write("debug.setupvalue(%s, %d, %s)", copy, i, self:globals(value, string.dump(fn, true)))
    elseif self.upvalues[id] then
      self:write("debug.upvaluejoin(%s, %d, %s)", copy, i, self.upvalues[id])
    else
      self.upvalues[id] = ("%s, %d"):format(copy, i)
      self:write("debug.setupvalue(%s, %d, %s)", copy, i, self:expression(value))
    end
  end
end

--- Raises if the value cannot be copied.
---@param value any
---@return string
function Recipe:expression(value)
  local kind = type(value)
  if kind == "function" and not self.known[value] then
    self:copy_function(value)
  elseif kind == "userdata" then
    return ('require("lm.core.value").convert(%q, %q)'):format(values.printed(value), assert(values.type(value)))
  elseif kind == "table" and not self.known[value] then
    assert(getmetatable(value) == nil)
    self.known[value] = self:define "{}"
    for key, item in pairs(value) do
      self:write("%s[%s] = %s", self.known[value], self:expression(key), self:expression(item))
    end
  end
  return self.known[value] or ("%q"):format(value)
end

--- Notes what every state has.
function Recipe:learn_libraries()
  for name in GLOBALS:gmatch "%a+" do
    self.known[_G[name]] = name
  end
  for _, name in ipairs(table.move(MODULES, 1, #MODULES, #libraries.NAMES + 1, { table.unpack(libraries.NAMES) })) do
    local module = package.loaded[name]
    if module then
      self.known[module] = ("(require(%q))"):format(name)
      for key, member in pairs(module) do
        if type(member) == "function" and debug.getinfo(member, "S").what == "C" then
          self.known[member] = ("require(%q)[%q]"):format(name, key)
        end
      end
    end
  end
end

---@param value any
---@return string? chunk Nil if the value cannot be copied, or a copy would have other libraries.
return function(value)
  local recipe = setmetatable({ statements = {}, known = {}, upvalues = {}, count = 0 }, Recipe)
  local copied = libraries.are_usual()
    and pcall(function()
      recipe:learn_libraries()
      recipe:write("package.path, package.cpath = %q, %q local made = {}", package.path, package.cpath)
      recipe:write("return %s", recipe:expression(value))
    end)
  return copied and table.concat(recipe.statements, ";\n") or nil
end
