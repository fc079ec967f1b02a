--- Reads a constant pattern of LIKE or GLOB as SQLite does, and spells one as a regular expression.
local wildcards = {}

--- One character of a pattern, or one pair of brackets.
---@class lm.Wildcard
---@field code? integer The character, if it stands for itself.
---@field class? string Else what matches one character, in a regular expression. With neither, any text matches.

local MANY, ONE = { LIKE = "%", ["LIKE ESCAPE"] = "%", GLOB = "*" }, { LIKE = "_", ["LIKE ESCAPE"] = "_", GLOB = "?" }

--- SQLite takes U+FFFD to U+FFFF for one another, and ends a pattern at a NUL.
local UNUSUAL = { "\239\191[\189-\191]", "\0" }

--- Whether a test is a LIKE or a GLOB.
---@param test lm.Typed
---@return boolean
function wildcards.are_in(test)
  return MANY[(test.operation or {})[1]] ~= nil
end

---@param code integer
---@return string
local function spelled(code)
  return ("\\x{%x}"):format(code)
end

--- What stands between brackets, as a class.
---@param text string
---@param at integer After the opening one.
---@return string? class Nil if there is no closing one.
---@return integer after
local function read_brackets(text, at)
  local negation, first = text:match("^(%^?)(%]?)", at)
  local rest, after = text:match("^([^%]]*)%]()", at + #negation + #first)
  if not rest then
    return nil, at
  end
  local class, codes, i, low = { "[", negation, first == "]" and "\\]" or "" }, { utf8.codepoint(rest, 1, -1) }, 1, nil
  while codes[i] do
    local high = codes[i] == ("-"):byte() and codes[i + 1]
    if low and high then
      class[#class + 1] = high >= low and spelled(low) .. "-" .. spelled(high) or ""
      low, i = nil, i + 2
    else
      class[#class + 1] = spelled(codes[i])
      low, i = codes[i], i + 1
    end
  end
  return table.concat(class) .. "]", after
end

--- The pattern of a test. Nil unless that is a LIKE or a GLOB with a usual, constant one.
---@param test lm.Typed
---@return lm.Wildcard[]?
function wildcards.read(test)
  local name, _, pattern, escape = table.unpack(test.operation or {})
  local text, mark = MANY[name] and pattern.type == "text" and pattern.literal, escape and escape.literal or ""
  if not (text and utf8.len(text)) or text:find(UNUSUAL[1]) or text:find(UNUSUAL[2]) then
    return nil
  elseif escape and not mark:find "^[^%%_\0\128-\255]$" then
    return nil
  end
  local list, at = {}, 1
  while at <= #text do
    local byte, item = text:sub(at, at), {}
    at = byte == mark and at + 1 or at
    if at > #text then
      return nil
    elseif byte == "[" and name == "GLOB" then
      item.class, at = read_brackets(text, at + 1)
      if not item.class then
        return nil
      end
    else
      item.class = byte == ONE[name] and "." or nil
      item.code = not item.class and byte ~= MANY[name] and utf8.codepoint(text, at) or nil
      at = utf8.offset(text, 2, at) or #text + 1
    end
    list[#list + 1] = item
  end
  return list
end

--- Spells the pattern of a GLOB. Each stretch between two stars is taken where it first matches, so no match is slow.
---@param list lm.Wildcard[]
---@return string
function wildcards.as_regex(list)
  local stretches = { "" }
  for _, item in ipairs(list) do
    if item.code or item.class then
      stretches[#stretches] = stretches[#stretches] .. (item.class or spelled(item.code))
    else
      stretches[#stretches + 1] = ""
    end
  end
  local last = #stretches
  stretches[last] = stretches[last] .. ((last == 1 or stretches[last] ~= "") and "\\z" or "")
  for i = 2, last do
    stretches[i] = ("(?>.*?%s)"):format(stretches[i])
  end
  return "(?s)\\A" .. table.concat(stretches)
end

return wildcards
