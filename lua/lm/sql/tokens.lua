--- SQL as tokens, in which all that stands between parentheses is one group; and a reader of them.
local errors = require "lm.errors"

---@class lm.Token
---@field kind "word"|"name"|"string"|"number"|"parameter"|"symbol"|"blob"|"group"
---@field text string As written.
---@field key? string A word in capitals, or a symbol.
---@field value string A word, a name or a string without its quotes.
---@field space string What stands between it and the token before.
---@field number? integer Of a parameter without a name.
---@field [integer] lm.Token Inside a group.

---@class lm.Tokens
---@field list lm.Token[]
---@field at integer
local Tokens = {}
Tokens.__index = Tokens

local DEEPEST = 100
local QUOTED = { ["'"] = "string", ['"'] = "name", ["`"] = "name" }
local PATTERNS = {
  { "^%s+" },
  { "^%-%-[^\n]*" },
  { "^/%*.-%*/" },
  { "^/%*.*" },
  { "^[xX]'%x*'", "blob" },
  { "^[%a_\128-\255][%w_$\128-\255]*", "word" },
  { "^0[xX]%x+", "number" },
  { "^%d+%.?%d*[eE][+-]?%d+", "number" },
  { "^%.%d+[eE][+-]?%d+", "number" },
  { "^%d+%.?%d*", "number" },
  { "^%.%d+", "number" },
  { "^%[.-%]", "name" },
  { "^%?%d*", "parameter" },
  { "^[:@$][%w_\128-\255]+", "parameter" },
  { "^%->>?", "symbol" },
  { "^[<>=!]=", "symbol" },
  { "^<[<>]", "symbol" },
  { "^>>", "symbol" },
  { "^||", "symbol" },
  { "^.", "symbol" },
}

--- The token at `at`, which has no kind if it is only space.
---@param sql string
---@param at integer
---@return lm.Token
local function token_at(sql, at)
  local quote = sql:sub(at, at)
  if QUOTED[quote] then
    local last = at - 1
    repeat
      last = sql:find(quote, last + 2, true) or #sql
    until sql:sub(last + 1, last + 1) ~= quote
    return {
      kind = QUOTED[quote],
      text = sql:sub(at, last),
      value = sql:sub(at + 1, last - 1):gsub(quote:rep(2), quote),
    }
  end
  local text, kind
  for _, pattern in ipairs(PATTERNS) do
    text, kind = sql:match(pattern[1], at), pattern[2]
    if text then
      break
    end
  end
  local key = (kind == "word" or kind == "symbol") and text:upper() or nil
  return { kind = kind, text = text, key = key, value = kind == "name" and text:sub(2, -2) or text }
end

--- It accepts any text, and leaves mistakes for SQLite to find.
---@param sql string
---@return lm.Token[]
function Tokens.split(sql)
  local open, starts, at, parameters, space = { {} }, {}, 1, 0, ""
  while at <= #sql do
    local token = token_at(sql, at)
    token.space, space = space, token.kind and "" or space .. token.text
    if token.key == "(" then
      open[#open + 1], starts[#open + 1] = { kind = "group", space = token.space }, at
    elseif token.key == ")" and #open > 1 then
      open[#open].text = sql:sub(starts[#open], at)
      local group = table.remove(open)
      table.insert(open[#open], group)
    elseif token.kind then
      table.insert(open[#open], token)
    end
    if token.kind == "parameter" and token.text:find "^%?" then
      token.number = math.tointeger(tonumber(token.text:sub(2))) or parameters + 1
      parameters = math.max(parameters, token.number)
    elseif #open > DEEPEST then
      errors.raise(400, "sql: more than %d parentheses are open at once; use WITH", DEEPEST)
    end
    at = at + #token.text
  end
  return open[1]
end

---@param list lm.Token[]
---@return lm.Tokens
function Tokens.of(list)
  return setmetatable({ list = list, at = 1 }, Tokens)
end

---@param words string
---@return table<string, true>
function Tokens.set(words)
  local set = {}
  for word in words:gmatch "%S+" do
    set[word] = true
  end
  return set
end

local STARTS = Tokens.set "SELECT WITH VALUES"

---@param list lm.Token[]
---@return boolean
function Tokens.is_select(list)
  return list[1] ~= nil and STARTS[list[1].key] == true
end

--- Whether any token passes a test, be it between parentheses.
---@param list lm.Token[]
---@param test fun(token: lm.Token): boolean?
---@return boolean
function Tokens.any(list, test)
  for _, token in ipairs(list) do
    if test(token) or Tokens.any(token, test) then
      return true
    end
  end
  return false
end

local NONE = {}

--- The next token, or a later one. Past the end it has no fields.
---@param ahead? integer
---@return lm.Token
function Tokens:peek(ahead)
  return self.list[self.at + (ahead or 0)] or NONE
end

---@return lm.Token
function Tokens:next()
  self.at = self.at + 1
  return self:peek(-1)
end

--- Takes these words or symbols if they come next, and gives them with a space after each.
---@param ... string
---@return string?
function Tokens:take(...)
  local keys = { ... }
  for i, key in ipairs(keys) do
    if self:peek(i - 1).key ~= key then
      return nil
    end
  end
  self.at = self.at + #keys
  return table.concat(keys, " ") .. " "
end

--- The tokens from `first` on that have been taken, as text.
---@param first integer
---@param as_written? boolean With their own spaces, rather than one between each two.
---@return string
function Tokens:since(first, as_written)
  local texts = {}
  for at = first, math.min(self.at - 1, #self.list) do
    local token = self.list[at]
    texts[#texts + 1] = (at == first and "" or as_written and token.space or " ") .. token.text
  end
  return table.concat(texts)
end

--- Takes tokens for as long as they are among `keys`, or with no `keys` to the end.
---@param keys? table<string, true>
---@return string
function Tokens:take_all(keys)
  local first = self.at
  while self:peek().kind and (not keys or keys[self:peek().key]) do
    self:next()
  end
  return self:since(first)
end

--- Reads things that have commas between them.
---@generic T
---@param read fun(tokens: lm.Tokens, ...): T
---@param ... any
---@return T[]
function Tokens:commas(read, ...)
  local list = {}
  repeat
    list[#list + 1] = self:peek().kind and read(self, ...) or nil
  until not self:take ","
  return list
end

--- Raises unless every token has been taken.
function Tokens:finish()
  if self:peek().kind then
    errors.raise(400, "sql: %s cannot be used here; write it another way", errors.show(self:peek().text))
  end
end

return Tokens
