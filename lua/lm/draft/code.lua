--- Writes Lua source line by line. Whatever a string or a comment is given stays text.
local errors = require "lm.errors"
local write = require "lm.core.write"

---@class lm.Code
---@field private lines string[]
---@field private indent string
---@field private opened? integer The line that last opened a table.
local Code = {}
Code.__index = Code

local WIDTH = 100

---@return lm.Code
function Code.new()
  return setmetatable({ lines = {}, indent = "" }, Code)
end

--- A string literal on one line.
---@param text string
---@return string
function Code.string(text)
  local escaped = text:gsub('[\\"]', "\\%0"):gsub("%c", function(byte)
    return ("\\x%02X"):format(byte:byte())
  end)
  -- The second range of control characters, which a terminal obeys too.
  return '"'
    .. errors.escaped((escaped:gsub("\194([\128-\159])", function(byte)
      return ("\\u{%X}"):format(byte:byte())
    end)))
    .. '"'
end

--- What stands before the "=" of a table's field.
---@param name string
---@return string
function Code.field(name)
  return name:find "^[%a_][%w_]*$" and load("local " .. name) and name or ("[%s]"):format(Code.string(name))
end

---@param source string
---@param remark? string
function Code:line(source, remark)
  local line = source .. (remark and " -- " .. write.display(errors.escaped(remark)) or "")
  self.lines[#self.lines + 1] = line ~= "" and self.indent .. line or ""
end

--- A comment, on as many lines as it needs.
---@param format string
---@param ... any
function Code:comment(format, ...)
  local line = "--"
  for word in write.display(errors.escaped(format:format(...))):gmatch "[^ ]+" do
    if #line > 2 and #self.indent + #line + #word >= WIDTH then
      self:line(line)
      line = "--  "
    end
    line = line .. " " .. word
  end
  self:line(line)
end

---@param source string It ends in "{".
function Code:open(source)
  self:line(source)
  self.indent, self.opened = self.indent .. "  ", #self.lines
end

function Code:close()
  self.indent = self.indent:sub(3)
  if self.opened == #self.lines then
    self.lines[#self.lines] = self.lines[#self.lines] .. "},"
  else
    self:line(self.indent == "" and "}" or "},")
  end
  self.opened = nil
end

---@return string
function Code:text()
  return table.concat(self.lines, "\n") .. "\n"
end

return Code
