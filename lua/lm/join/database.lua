--- A table in SQLite or PostgreSQL that is asked for the rows of some keys, and never read whole.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local fold = require("lm.core.key").fold
local quote = require("lm.names").quote
local steps = require "lm.core.step"
local values = require "lm.core.value"

--- How many keys one statement asks for.
local KEYS_AT_ONCE = 500

---@class lm.RemoteTable: lm.StoredTable
---@field private source lm.Declaration
---@field private definition lm.DatabaseDefinition
---@field private connection { close: function }
---@field private zones lm.Zones
---@field exact? boolean Plain numbers in text match as written.
---@field private places table<lm.StoredColumn, integer[]> What `padded_places` has found.
---@field private from string A SELECT of all its rows, to which a condition can be added.
local Database = {}
Database.__index = Database

--- For each kind of database, the condition that a row has one of some keys, and its parameters.
---@type table<string, fun(columns: lm.StoredColumn[], keys: string[][]): string, string[]?>
local AMONG = {}

---@param text string
---@return string
local function sqlite_text(text)
  return ("'%s'"):format(text:gsub("'", "''"):gsub("%z", "' || char(0) || '"))
end

--- A column with no declared type may hold 5 or '5', which differ there, so both are asked for.
function AMONG.sqlite(columns, keys)
  local quoted, rows = {}, {}
  for i, column in ipairs(columns) do
    quoted[i] = quote(column.name)
  end
  for _, key in ipairs(keys) do
    local as_text, as_numbers = {}, {}
    for i, part in ipairs(key) do
      local flag = columns[i].type == "boolean" and (part == "true" and "1" or "0")
      as_text[i] = sqlite_text(part)
      as_numbers[i] = flag or part:find "^%-?%d+%.?%d*$" and part or as_text[i]
    end
    rows[#rows + 1] = ("(%s), (%s)"):format(table.concat(as_text, ", "), table.concat(as_numbers, ", "))
  end
  return ("(%s) IN (SELECT * FROM (VALUES %s))"):format(table.concat(quoted, ", "), table.concat(rows, ", "))
end

function AMONG.postgres(columns, keys)
  local compared, arrays, parameters = {}, {}, {}
  for i, column in ipairs(columns) do
    local items = {}
    for _, key in ipairs(keys) do
      -- No text there holds a zero byte.
      items[#items + 1] = key[i]:find "%z" and "NULL" or ('"%s"'):format(key[i]:gsub('["\\]', "\\%0"))
    end
    compared[i] = quote(column.name) .. (column.type == "text" and "::text" or "")
    arrays[i], parameters[i] = ("$%d::%s[]"):format(i, column.type), "{" .. table.concat(items, ",") .. "}"
  end
  return ("(%s) IN (SELECT * FROM unnest(%s))"):format(table.concat(compared, ", "), table.concat(arrays, ", ")),
    parameters
end

---@param condition string
---@param parameters? string[]
---@return lm.Flow
---@private
function Database:select(condition, parameters)
  return self.definition.read(self.source, self.connection, self.from .. condition, self.zones, parameters)
end

--- Connects, and learns the columns.
---@param source lm.Declaration
---@param zone? string Where times without an offset were written.
---@return lm.RemoteTable
function Database.open(source, zone)
  local definition = declare.definition("source", source._kind)
  local self = setmetatable({ source = source, definition = definition, zone = zone, columns = {} }, Database)
  function self.zones()
    return zone
  end
  self.places, self.connection = {}, definition.connect(source)
  local statement = source.query and source.query:gsub("[%s;]+$", "") or definition.select(source, self.connection)
  self.from = ("SELECT * FROM (%s\n) AS asked WHERE "):format(statement)
  local flow <close> = self:select "1 = 0"
  flow:finish()
  self.name = source.table or "the query"
  for i, column in ipairs(flow.columns) do
    self.columns[i] = { name = column.name, type = column.type }
  end
  return self
end

function Database:close()
  self.connection:close()
end
Database.__close = Database.close

--- Raises unless the database can be asked by these columns.
---@param columns lm.StoredColumn[]
function Database:check_key(columns)
  for _, column in ipairs(columns) do
    if column.type == "timestamp" or column.type:find "%]$" then
      local message = "%s: %s is %s, by which a database is not asked; land the table with a connector first"
      errors.raise(400, message, declare.where(self.source), column.name, column.type)
    end
  end
end

--- A value as the column would spell it; nil if no value of the column can match it.
---@param column lm.StoredColumn
---@param value any
---@param zone? string
---@return string?
local function spelled(column, value, zone)
  local typed, reason = values.convert(value, column.type == "date" and "date" or "text", zone)
  if reason or type(value) == "table" then
    errors.raise(400, "index:get: %s: %s %s", column.name, errors.show(value), reason or "is not one value")
  elseif typed == nil or column.type == "text" or column.type == "date" then
    return (values.printed(typed))
  end
  local folded = fold(typed)
  return values.printed((values.convert(folded, column.type))) == folded and folded or nil
end

--- A key's parts as the database is asked for them, and what tells it from other keys. Nil if no row can have it.
---@param columns lm.StoredColumn[]
---@param probe any[]
---@return string? identity
---@return string[] key
function Database:key(columns, probe)
  local key, identity = {}, ""
  for i, column in ipairs(columns) do
    key[i] = spelled(column, probe[i], self.zone)
    key[i] = key[i] and not self.exact and fold(key[i]) or key[i]
    identity = identity and key[i] and identity .. ("s4"):pack(key[i])
  end
  return identity, key
end

--- The numbers of decimal places with which a text column spells numbers that end in a needless zero.
---@param column lm.StoredColumn
---@return integer[]
---@private
function Database:padded_places(column)
  if not self.places[column] then
    local text = ("CAST(%s AS text)"):format(quote(column.name))
    local statement = "SELECT DISTINCT length(ltrim(%s, '-0123456789')) - 1 AS places"
      .. " FROM (%s%s LIKE '%%.%%0') AS padded WHERE ltrim(%s, '-0123456789.') = ''"
    statement = statement:format(text, self.from, text, text)
    local flow = self.definition.read(self.source, self.connection, statement, self.zones)
    self.places[column] = require("lm.change.subset").values(flow, flow.columns[1].slot)
  end
  return self.places[column]
end

--- Every way in which a column may spell a folded value: 1.5 is also 1.50, if it has such numbers.
---@param column lm.StoredColumn
---@param folded string
---@return string[]
---@private
function Database:spellings(column, folded)
  local all, fraction = { folded }, folded:match "%.(%d+)$"
  local stem = fraction and folded or folded .. "."
  if column.type == "text" and not self.exact and fold(stem .. "0") == folded then
    for _, places in ipairs(self:padded_places(column)) do
      all[#all + 1] = places > #(fraction or "") and stem .. ("0"):rep(places - #(fraction or "")) or nil
    end
    for i = 1, folded == fold "-0" and #all or 0 do
      all[#all + 1] = "-" .. all[i]
    end
  end
  return all
end

--- The keys in all their spellings.
---@param columns lm.StoredColumn[]
---@param keys string[][]
---@return string[][]
---@private
function Database:respelled(columns, keys)
  for i, column in ipairs(columns) do
    local more = {}
    for _, key in ipairs(keys) do
      for _, spelling in ipairs(self:spellings(column, key[i])) do
        more[#more + 1] = { table.unpack(key) }
        more[#more][i] = spelling
      end
    end
    keys = more
  end
  return keys
end

--- The rows of a result, in the columns' declared types. SQLite does not hold values to those.
---@param flow lm.Flow
---@return table[]
---@private
function Database:typed_rows(flow)
  for i, declared in ipairs(self.columns) do
    local found = flow.columns[i]
    if values.common_type(found.type, declared.type) ~= declared.type then
      local message = "%s: %s is declared as %s, and holds %s; land the table with a connector first"
      errors.raise(400, message, declare.where(self.source), declared.name, declared.type, found.type)
    end
    flow:put(found.name, declared.type, flow:add(steps.cast(found.slot, declared.type, self.zone)))
  end
  return flow:list()
end

--- Asks for keys that differ, and returns the rows of each by its identity.
---@param columns lm.StoredColumn[]
---@param keys string[][]
---@return table<string, table[]>
function Database:rows_of(columns, keys)
  local found = {}
  for first = 1, #keys, KEYS_AT_ONCE do
    local some, grouped = table.move(keys, first, math.min(#keys, first + KEYS_AT_ONCE - 1), 1, {}), {}
    for _, key in ipairs(some) do
      local identity = assert(self:key(columns, key))
      grouped[identity] = {}
      found[identity] = grouped[identity]
    end
    -- The database's idea of equality may be looser than lm's, which has the last word.
    local flow <close> = self:select(AMONG[self.source._kind](columns, self:respelled(columns, some)))
    for _, row in ipairs(self:typed_rows(flow)) do
      local probe = {}
      for i, column in ipairs(columns) do
        probe[i] = row[column.name]
      end
      table.insert(grouped[self:key(columns, probe)] or {}, row)
    end
  end
  return found
end

return Database
