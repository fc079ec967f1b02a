--- Says where in a manifest's text a mistake is, and what would mend one that Lua itself reports.
local errors = require "lm.errors"

local blame = {}

local YAML_ADVICE = [[
%s is YAML, and a manifest is Lua. It looks like this:

  local lm = require "lm"
  local erp = lm.connector { name = "erp", from = lm.csv "erp.csv" }
  return lm.entity {
    name = "Order",
    match = { "order_no" },
    sources = { { table = erp, map = { order_no = "order_no", due_at = "due" } } },
  }]]

--- By the variable that Lua's message ends with.
local SLIPS = {
  ["global 'lm'"] = 'start the manifest with: local lm = require "lm"',
  ["global 'hooks'"] = "write lm.hooks, or add: local hooks = lm.hooks",
  ["field 'hook'"] = "did you mean lm.hooks?",
}

--- What to say of a file that was not meant as Lua.
---@param name string
---@param text string
---@return string?
function blame.not_lua(name, text)
  if name:find "%.ya?ml$" or ("\n" .. text):find "\n%-? ?%a+: " then
    return YAML_ADVICE:format(name)
  elseif name:find "%.%w+$" and not name:find "%.lua$" then
    return ("%s is not a manifest, which is Lua; to draft one from files of data: lm init %s"):format(name, name)
  end
end

--- The line on which a field is set, as far as the text tells: its constructor starts at `line`.
---@param text string
---@param line integer
---@param path string Such as "entity.sources[2].map".
---@return integer
function blame.line(text, line, path)
  local at = 1
  for _ = 2, line do
    at = text:match("\n()", at) or at
  end
  local start, scope = at, text:match("%b{}", at) or ""
  local limit = (text:find("{", at, true) or at) + #scope
  for name, index in path:gsub("^[^.]*", ""):gmatch "%.([%w_]+)%[?(%d*)" do
    local found = text:find("%f[%w_]" .. name .. "%s*=[^=]", at)
    at = found and found < limit and found or at
    local items = index ~= "" and text:match("^[%w_]+%s*=%s*{()", at)
    for item = 1, items and tonumber(index) or 0 do
      local opens, closes = text:find("%b{}", items)
      if not opens or opens > limit then
        break
      end
      at, items = item == tonumber(index) and opens or at, closes + 1
    end
  end
  return line + select(2, text:sub(start, at):gsub("\n", ""))
end

--- The first line of an error, without Lua's list of the places where it looked for a module.
---@param failure any
---@return string
local function plainly(failure)
  local message = errors.is(failure) and failure.message or tostring(failure)
  local module = message:match "module '(.-)' not found"
  if module then
    return ("no module %s is beside the manifest, or installed"):format(errors.show(module))
  end
  local advice = SLIPS[message:match "%((%l+ '%w+')%)$"]
  return advice and ("%s; %s"):format(message, advice) or message
end

--- A message handler that adds the manifest's line to an error that lacks one.
---@param name string
---@return fun(failure: any): string
function blame.handler(name)
  return function(failure)
    local message = plainly(failure)
    for level = 2, message:find "^[^\n]-:%d+:" and 0 or 200 do
      local frame = debug.getinfo(level, "Sl")
      if frame and frame.source == "@" .. name then
        return ("%s:%d: %s"):format(name, frame.currentline, message)
      end
    end
    return message
  end
end

return blame
