--- Fusion and lookups as the manual states them, in plain and slow Lua. It shares no code with lm.
--- A table is `{ name, columns = { { name, type } }, rows }`, with every value a string: a number in
--- any plain spelling, a date as 2026-07-01, a time as 2026-07-01T14:30:00Z. The zone is UTC.
local model = {}

local function plain(text)
  local sign, whole, fraction = text:match "^(%-?)(%d+)(.*)$"
  if not whole or whole:find "^0%d" or not (fraction == "" or fraction:find "^%.%d+$") then
    return nil
  end
  fraction = fraction:gsub("%.?0*$", "")
  return (whole == "0" and fraction == "") and "0" or sign .. whole .. fraction
end

local function number_below(a, b)
  local function digits(text)
    local whole, fraction = text:match "(%d+)%.?(%d*)"
    return ("0"):rep(60 - #whole) .. whole .. fraction .. ("0"):rep(60 - #fraction)
  end
  local a_negative, b_negative = a:find "^%-" ~= nil, b:find "^%-" ~= nil
  if a_negative ~= b_negative then
    return a_negative
  end
  return a_negative and digits(a) > digits(b) or not a_negative and digits(a) < digits(b)
end

local function part_below(a, b)
  if plain(a) and plain(b) then
    return number_below(a, b)
  elseif plain(a) or plain(b) then
    return plain(a) ~= nil
  end
  return a < b
end

local function fused_type(types)
  local count = 0
  for _ in pairs(types) do
    count = count + 1
  end
  return count == 1 and next(types)
    or count == 2 and types.bigint and types.numeric and "numeric"
    or count == 2 and types.date and types.timestamp and "timestamp"
    or "text"
end

local function spaced(time)
  return (time:gsub("T", " "):gsub("Z", "+00"))
end

--- A source's value as the entity's column holds it.
local function converted(value, own, fused)
  if own == "numeric" and fused == "text" then
    local whole, fraction = plain(value):match "^([^.]*)%.?(.*)$"
    return whole .. "." .. fraction .. ("0"):rep(4 - #fraction)
  elseif own == "timestamp" and fused == "text" then
    return spaced(value)
  elseif own == "date" and fused == "timestamp" then
    return value .. "T00:00:00Z"
  end
  return own == "numeric" and plain(value) or value
end

local function json(text)
  local function escape(byte)
    return ({ ["\n"] = "\\n", ['"'] = '\\"', ["\\"] = "\\\\" })[byte] or ("\\u%04x"):format(byte:byte())
  end
  return text and '"' .. text:gsub('[%c"\\]', escape) .. '"' or "null"
end

local function listing(name, type, opinions)
  local entries = {}
  for i, opinion in ipairs(opinions) do
    local value = opinion.value and type == "timestamp" and spaced(opinion.value) or opinion.value
    entries[i] = ('{"src": %s, "value": %s}'):format(json(opinion.source), json(value))
  end
  return ("%s: [%s]"):format(json(name), table.concat(entries, ", "))
end

local function columns_of(sources)
  local columns, by_name = {}, {}
  for _, source in ipairs(sources) do
    for _, column in ipairs(source.columns) do
      if not by_name[column.name] then
        by_name[column.name] = { name = column.name, types = {} }
        columns[#columns + 1] = by_name[column.name]
      end
      by_name[column.name].types[column.type] = true
    end
  end
  for _, column in ipairs(columns) do
    column.type = fused_type(column.types)
    column.by_day = column.type == "timestamp" and column.types.date
  end
  return columns, by_name
end

--- The rows of all sources by key, in key order, then each keyless row by itself.
local function groups_of(sources, match, by_name)
  local groups, by_key, keyless = {}, {}, {}
  for _, source in ipairs(sources) do
    for _, given in ipairs(source.rows) do
      local row, parts, whole = { source = source.name, values = {} }, {}, true
      for _, column in ipairs(source.columns) do
        local value = given[column.name]
        row.values[column.name] = value and converted(value, column.type, by_name[column.name].type)
      end
      for i, name in ipairs(match) do
        local value = row.values[name] or ""
        parts[i], whole = by_name[name].by_day and value:sub(1, 10) or plain(value) or value, whole and value ~= ""
      end
      local key = ("%q"):rep(#parts):format(table.unpack(parts))
      if not whole then
        keyless[#keyless + 1] = { row }
      elseif not by_key[key] then
        by_key[key] = { row, parts = parts }
        groups[#groups + 1] = by_key[key]
      else
        table.insert(by_key[key], row)
      end
    end
  end
  table.sort(groups, function(a, b)
    for i, part in ipairs(a.parts) do
      if part ~= b.parts[i] then
        return part_below(part, b.parts[i])
      end
    end
    return false
  end)
  return table.move(keyless, 1, #keyless, #groups + 1, groups)
end

local function fuse(group, columns, is_key)
  local row, conflicts = {}, {}
  for _, column in ipairs(columns) do
    local opinions, differ, length = {}, false, column.by_day and 10 or -1
    for _, member in ipairs(group) do
      local value = member.values[column.name]
      if value then
        row[column.name] = row[column.name] or value
        opinions[#opinions + 1] = { source = member.source, value = value }
        differ = differ or value:sub(1, length) ~= row[column.name]:sub(1, length)
      end
    end
    conflicts[#conflicts + 1] = differ and not is_key[column.name] and listing(column.name, column.type, opinions)
      or nil
  end
  return row, conflicts
end

local function look_up(row, conflicts, lookup)
  local sought, found = row[lookup.from], {}
  for _, candidate in ipairs(sought and lookup.table.rows or {}) do
    local key = candidate[lookup.to]
    found[#found + 1] = key and (plain(key) or key) == (plain(sought) or sought) and candidate or nil
  end
  for _, name in ipairs(lookup.map) do
    local opinions = {}
    for i, candidate in ipairs(found) do
      opinions[i] = { source = lookup.table.name, value = candidate[name] }
    end
    row[name] = #found == 1 and found[1][name] or nil
    conflicts[#conflicts + 1] = #found > 1 and listing(name, "text", opinions) or nil
  end
end

--- The entity's rows, each value as printed. `lookups` are `{ table, from, to, map }` of text columns.
function model.entity(sources, match, lookups)
  local columns, by_name = columns_of(sources)
  local rows, is_key = {}, {}
  for _, name in ipairs(match) do
    is_key[name] = true
  end
  for i, group in ipairs(groups_of(sources, match, by_name)) do
    local row, conflicts = fuse(group, columns, is_key)
    for _, lookup in ipairs(lookups) do
      look_up(row, conflicts, lookup)
    end
    row._conflicts, rows[i] = "{" .. table.concat(conflicts, ", ") .. "}", row
  end
  return rows
end

return model
