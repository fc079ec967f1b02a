--- The error values that lm raises. Any other error is a bug of ours, or of a user's function.
local errors = {}

---@class lm.Error
---@field status integer 400: the request is wrong. 404: no such thing. 409: not now. 500: the system failed.
---@field message string
---@field mistakes? string[] Each by itself, when the message lists several.
---@field option? string The option with whose name the message starts.
---@field problem? string The message without its last advice, which only a manifest can follow.
---@field readings? string[] For a column that can be read in several ways: the option that gives each...
---@field doubt? string ...and, if no value speaks for one, which value is in doubt.
---@field sheets? integer For a workbook of which several sheets are in use: how many tabs it has.
local Error = {}

---@return string
function Error:__tostring()
  return ("Error %d: %s"):format(self.status, self.message)
end

---@param status integer
---@param message string
---@return lm.Error
function errors.new(status, message)
  return setmetatable({ status = status, message = message }, Error)
end

--- Raises a message that says where, what came, and what would work.
---@param status integer
---@param format string
---@param ... any
function errors.raise(status, format, ...)
  error(errors.new(status, format:format(...)))
end

--- Raises a 400 with more fields for callers to go by.
---@param fields table Those of lm.Error.
---@param format string
---@param ... any
function errors.raise_with(fields, format, ...)
  fields.status, fields.message = 400, format:format(...)
  error(setmetatable(fields, Error))
end

--- Raises a 400 about one of a function's options, which a command may spell as its own.
---@param option string
---@param format string
---@param ... any
function errors.raise_option(option, format, ...)
  errors.raise_with({ option = option }, "%s: %s", option, format:format(...))
end

--- Whether a refusal says that a manifest's field would settle it.
---@param failure any
---@param field "fold"|"totals"|"encoding"
---@return boolean
function errors.advises(failure, field)
  return errors.is(failure) and failure.message:find(require("lm.core.advice")[field], 1, true) ~= nil
end

---@param value any
---@return boolean
function errors.is(value)
  return getmetatable(value) == Error
end

--- The status and the message of an lm.Error; nothing for any other value.
---@param value any
---@return integer?
---@return string?
function errors.parts(value)
  if errors.is(value) then
    return value.status, value.message
  end
end

--- A message handler for an error that will be raised again: a bug keeps the trace of its origin.
---@param failure any
---@return any
function errors.traced(failure)
  local is_new_bug = type(failure) == "string"
    and not failure:find "\nstack traceback:"
    and not failure:find "interrupted!$"
  return is_new_bug and debug.traceback(failure, 2) or failure
end

--- Raises a 400 that lists the mistakes, if there are any.
---@param mistakes string[]
function errors.raise_all(mistakes)
  if #mistakes == 1 then
    errors.raise(400, "%s", mistakes[1])
  elseif #mistakes > 1 then
    local failure = errors.new(400, ("%d mistakes\n  %s"):format(#mistakes, table.concat(mistakes, "\n  ")))
    failure.mistakes = mistakes
    error(failure)
  end
end

--- Adds the mistakes that an error reports to a list.
---@param mistakes string[]
---@param failure lm.Error
---@return string[] mistakes
function errors.add_mistakes(mistakes, failure)
  local own = failure.mistakes or { failure.message }
  return table.move(own, 1, #own, #mistakes + 1, mistakes)
end

--- Bytes as valid text: each one that is not part of a UTF-8 character is spelled \xE9.
---@param bytes string
---@return string
function errors.escaped(bytes)
  local _, bad = utf8.len(bytes)
  if not bad then
    return bytes
  end
  local parts, from = {}, 1
  while bad do
    parts[#parts + 1] = ("%s\\x%02X"):format(bytes:sub(from, bad - 1), bytes:byte(bad))
    from = bad + 1
    _, bad = utf8.len(bytes, from)
  end
  return table.concat(parts) .. bytes:sub(from)
end

local ESCAPES = { ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t" }

---@param byte string
---@return string
local function spell_byte(byte)
  return ESCAPES[byte] or ("\\x%02X"):format(byte:byte())
end

--- Shows a value that came from a user, on one line and not too long.
---@param value any
---@return string
function errors.show(value)
  if type(value) == "table" and rawget(value, "_as") and rawget(value, "_kind") then
    return ("%s%s {...}"):format(value._as == "hook" and "lm.hooks." or "lm.", value._kind)
  elseif type(value) == "table" or type(value) == "function" then
    return "a " .. type(value)
  elseif type(value) ~= "string" then
    return tostring(value)
  end
  local length = utf8.len(value)
  if (length or #value) > 80 then
    value = value:sub(1, length and utf8.offset(value, 78) - 1 or 77) .. "..."
  end
  return '"' .. value:gsub(length and "%c" or "[%c\128-\255]", spell_byte) .. '"'
end

return errors
