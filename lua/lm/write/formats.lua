--- Finds the output formats. Each is a file of its name in this folder, and needs no registration.
local modules = require "lm.modules"

local formats = {}

---@class lm.WriteOptions
---@field verbatim? boolean Leave text that a spreadsheet would run as it is.
---@field most? integer How many rows a table shows. Default: all.
---@field title? string What to call a sheet. Default: the flow's name.

---@class lm.Written
---@field rows integer
---@field guarded integer How many cells got a leading apostrophe.
---@field more? boolean Whether rows were left out.
---@field version? string Of a local file, as lm.core.write tells them apart.

---@class lm.Format
---@field extensions string[] In lower case, without the dot.
---@field is_binary? boolean A terminal cannot show it.
---@field most_rows? integer How many it holds.
---@field marks_conflicts? boolean It has a use for the hidden slot `conflicts`.
---@field write fun(flow: lm.Flow, output: lm.Output, options: lm.WriteOptions): lm.Written

---@param name string
---@return lm.Format?
function formats.named(name)
  local module = modules.find("lm.write", name)
  return module and module.write and module
end

---@return string[]
function formats.names()
  local list = {}
  for _, name in ipairs(modules.list "lm.write") do
    list[#list + 1] = formats.named(name) and name or nil
  end
  return list
end

---@return string[] extensions
---@return table<string, lm.Format> formats
function formats.extensions()
  local list, found = {}, {}
  for _, name in ipairs(formats.names()) do
    local format = formats.named(name) --[[@as lm.Format]]
    for _, extension in ipairs(format.extensions) do
      list[#list + 1], found[extension] = extension, format
    end
  end
  return list, found
end

---@param extension? string
---@return lm.Format?
function formats.with_extension(extension)
  local namesake = extension and formats.named(extension)
  if namesake and namesake.extensions[1] == extension then
    return namesake
  end
  return select(2, formats.extensions())[extension]
end

return formats
