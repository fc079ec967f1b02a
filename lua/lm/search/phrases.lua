--- What someone typed, as phrases of the index's own words. None of it is ever query syntax.
local batches = require "lm.core.batch"
local errors = require "lm.errors"
local search = require "lm.core.search"
local values = require "lm.core.value"

local LONGEST = 1000

---@param value any
---@param type lm.Type
---@param zone? string
---@return string? phrase With a space before and after.
local function phrase_of(value, type, zone)
  local batch <close> = batches.new(1)
  local words = batch:add({ value }, type):run(search.words({ 1 }, zone)):get(2, 1)
  return words and words ~= ". " and " " .. words:sub(1, -3) or nil
end

---@param text any
---@param zone? string
---@return string query For FTS5: every part of the text between spaces must be found.
---@return string[] phrases
return function(text, zone)
  if type(text) ~= "string" or not utf8.len(text) then
    errors.raise(400, "search: got %s; use text in UTF-8", errors.show(text))
  elseif #text > LONGEST then
    errors.raise(400, "search: the text has %d bytes; use at most %d", #text, LONGEST)
  end
  local terms, phrases = {}, {}
  for part in text:gmatch "%S+" do
    local time = part:find "^[%d-]+T%d" and values.convert(part, "timestamp", zone)
    local readings = { phrase_of(part, "text"), time and phrase_of(time, "timestamp", zone) or nil }
    table.move(readings, 1, #readings, #phrases + 1, phrases)
    terms[#terms + 1] = readings[1] and ('("%s")'):format(table.concat(readings, '" OR "'))
  end
  return #terms > 0 and table.concat(terms, " AND ") or '""', phrases
end
