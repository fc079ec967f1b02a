--- The pattern of a regex hook, and the references to its groups.
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local names = require "lm.names"
local regex = require "lm.core.regex"
local shared = require "lm.land.hook"

local pattern = {}

local shape = field.shape("a regular expression", shared.separator.fits, function(given, path, checker)
  local text = shared.text.refine(given, path, checker)
  local count, problem = regex.groups(text)
  local lua_class = (text:gsub("\\.", "") .. " "):match "(%%[adsw])%W"
  if not count then
    checker.report(path, ("got %s: %s"):format(errors.show(text), problem))
  elseif lua_class then
    local advice = "use a regular expression such as [[\\d+]], and \\% for a percent sign"
    checker.report(path, ("got %s, as in a Lua pattern; %s"):format(lua_class, advice))
  end
  return text
end)

---@type lm.Field
pattern.field = { "pattern", shape, "A PCRE2 regular expression, best written in [[ ]].", required = true }

---@type lm.Field
pattern.ignore_case = { "ignore_case", field.boolean, "Whether letters match in either case." }

--- The number of the group that has this name or number.
---@param text string A sound pattern.
---@param group string|integer
---@return integer?
---@return string? problem
function pattern.group(text, group)
  local count, named = regex.groups(text)
  local number = named[group] or math.tointeger(tonumber(group))
  if number and number <= count then
    return number
  end
  local known = table.concat({ count == 0 and "0" or "0 to " .. count, table.unpack(names.sorted(named)) }, ", ")
  return nil, ("the pattern has no group %s; use %s"):format(group, known)
end

--- Cuts a replacement into texts and numbers of groups.
---@param text string A sound pattern.
---@param replacement string
---@return (string|integer)[]?
---@return string? problem
function pattern.pieces(text, replacement)
  local foreign = (replacement .. " "):match "[\\%%]([1-9])%W"
  if foreign and pattern.group(text, foreign) then
    return nil, ("write group %s as $%s"):format(foreign, foreign)
  end
  local pieces, rest = {}, replacement
  while rest ~= "" do
    local group, after = rest:match "^%$(%d+)(.*)"
    if not group then
      group, after = rest:match "^%${([%w_]+)}(.*)"
    end
    if group then
      local number, problem = pattern.group(text, group)
      if not number then
        return nil, problem .. ", or $$ for a dollar sign"
      end
      pieces[#pieces + 1], rest = number, after
    elseif rest:find "^%$%$" then
      pieces[#pieces + 1], rest = "$", rest:sub(3)
    else
      pieces[#pieces + 1], rest = rest:match "^(.[^$]*)(.*)"
    end
  end
  return pieces
end

return pattern
