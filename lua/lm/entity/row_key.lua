--- An entity's key as people write it: its parts as they print, with commas between them.
local batches = require "lm.core.batch"
local keys = require "lm.core.key"
local names = require "lm.names"
local values = require "lm.core.value"

local row_key = {}

---@alias lm.KeyLayout { key: lm.StoredKeyPart[], columns: lm.StoredColumn[], zone: string? }

--- In a key of several parts, a part's own commas and backslashes get a backslash.
---@param parts string[]
---@return string
function row_key.join(parts)
  local escaped = {}
  for i, part in ipairs(parts) do
    escaped[i] = parts[2] and part:gsub("[,\\]", "\\%0") or part
  end
  return table.concat(escaped, ",")
end

---@param text string
---@return string[]
local function split(text)
  local parts, from, at = {}, 1, 1
  repeat
    at = text:find("[,\\]", at) or #text + 1
    if text:sub(at, at) == "\\" then
      at = at + 1
    else
      parts[#parts + 1], from = text:sub(from, at - 1):gsub("\\([,\\])", "%1"), at + 1
    end
    at = at + 1
  until from > #text + 1
  return parts
end

--- The values of a key's parts, or why it is no key.
---@param layout lm.KeyLayout
---@param columns lm.StoredColumn[] The key's.
---@param text string
---@return any[]?
---@return string? reason Ends a sentence that starts with the key.
local function parse(layout, columns, text)
  local parts = columns[2] and split(text) or { text }
  if #parts ~= #columns then
    local reason = "has %s; give %s, and write a comma within a part as \\,"
    return nil, reason:format(names.count(#parts, "part"), table.concat(names.of(columns), ","))
  end
  for i, column in ipairs(columns) do
    local value, reason = values.convert(parts[i], column.type, layout.zone)
    if value == nil then
      return nil, (columns[2] and "has a %s that %s" or "%.0s%s"):format(column.name, reason or "is empty")
    end
    parts[i] = value
  end
  return parts
end

--- The ids that rows with these keys would have.
---@param layout lm.KeyLayout
---@param texts string[]
---@return table<integer, string> ids With a hole for a text that is no key.
---@return table<integer, string> reasons For those.
function row_key.ids(layout, texts)
  local batch <close> = batches.new(#texts)
  local columns, cells, parts, reasons = {}, {}, {}, {}
  for i, part in ipairs(layout.key) do
    columns[i], cells[i] = names.find(layout.columns, part.column), {}
    parts[i] = { slot = i, folding = part.folding, loose = part.loose }
  end
  for row, text in ipairs(texts) do
    local given
    given, reasons[row] = parse(layout, columns, text)
    for i, value in ipairs(given or {}) do
      cells[i][row] = value
    end
  end
  for i, column in ipairs(columns) do
    batch:add(cells[i], column.type, layout.zone)
  end
  return batch:run(keys.step { parts = parts, zone = layout.zone }):values(#parts + 1), reasons
end

return row_key
