--- Checksums of the store's ordinary tables. Triggers keep the sum of the rows' checksums for each
--- part of a table, so a row that is changed, lost or doubled shows, and a write costs only its rows.
local checksums = {}

--- The column by which a table is read, and so summed, in parts. Any other table is one part.
local PARTS = { chunks = "segment", assertions = "place", decisions = "place", rejects = "place" }

--- Chunks bring checksums of their own.
local EXEMPT = { bodies = true, patches = true, checksums = true }

local TRIGGERS = [[
CREATE TRIGGER $name_inserted AFTER INSERT ON $name BEGIN $add END;
CREATE TRIGGER $name_deleted AFTER DELETE ON $name BEGIN $take END;
CREATE TRIGGER $name_updated AFTER UPDATE ON $name BEGIN $take $add END;]]
local ADD = "INSERT INTO checksums VALUES ('%s', %s, %s) ON CONFLICT DO UPDATE SET total = total + excluded.total;"

local TABLES = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
local SCHEMA_SUM = "SELECT sum(checksum(name, sql)) FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*'"

---@type table<lm.Database, table<string, true>>
local verified_by = setmetatable({}, { __mode = "k" })

--- The SQL for the checksum of a table's row.
---@param database lm.Database
---@param name string
---@param prefix string Before each column's name.
---@return string
local function of_row(database, name, prefix)
  local columns = {}
  for i, column in ipairs(database:run(("PRAGMA table_info(%s)"):format(name))) do
    columns[i] = ('%s"%s"'):format(prefix, column.name)
  end
  return ("checksum(%s)"):format(table.concat(columns, ", "))
end

---@param database lm.Database
---@return string[]
local function summed_tables(database)
  local list = {}
  for _, row in ipairs(database:run(TABLES)) do
    list[#list + 1] = not EXEMPT[row.name] and row.name or nil
  end
  return list
end

--- Starts summing every table of a new store.
---@param database lm.Database
function checksums.create(database)
  for _, name in ipairs(summed_tables(database)) do
    local function change(row, sign)
      return ADD:format(name, PARTS[name] and row .. PARTS[name] or "''", sign .. of_row(database, name, row))
    end
    database:execute((TRIGGERS:gsub("%$(%a+)", { name = name, add = change("new.", ""), take = change("old.", "-") })))
  end
  database:execute(("INSERT INTO checksums VALUES ('sqlite_schema', '', (%s))"):format(SCHEMA_SUM))
end

---@param database lm.Database
---@param name string
---@param part string|integer
---@return boolean
local function adds_up(database, name, part)
  local sum = name == "sqlite_schema" and SCHEMA_SUM
    or ("SELECT sum(%s) FROM %s WHERE %s = ?2"):format(of_row(database, name, ""), name, PARTS[name] or "''")
  local kept = "SELECT total FROM checksums WHERE (name, part) = (?1, ?2)"
  return database:run(("SELECT ifnull((%s), 0) = ifnull((%s), 0) AS same"):format(sum, kept), name, part)[1].same == 1
end

---@param database lm.Database
---@param name string
---@return any never
local function fail(database, name)
  return database:damaged(("its table %s fails its check"):format(name))
end

--- Call before reading a table, or a part of one: raises if it is not as it was written.
--- A connection looks at each only once.
---@param database lm.Database
---@param name string
---@param part? string|integer
function checksums.verify(database, name, part)
  local key, verified = name .. " " .. (part or ""), verified_by[database] or {}
  if not (verified[key] or adds_up(database, name, part or "")) then
    fail(database, name)
  end
  verified_by[database], verified[key] = verified, true
end

--- The row with this id, which a verified table was seen to have. Damage can still mislead a search.
---@param database lm.Database
---@param name string
---@param columns string
---@param id integer?
---@return table<string, any>
function checksums.row(database, name, columns, id)
  return database:run(("SELECT %s FROM %s WHERE id = ?"):format(columns, name), id)[1] or fail(database, name)
end

--- The tables that are not as they were written.
---@param database lm.Database
---@return string[]
function checksums.failing(database)
  local failing = {}
  for _, name in ipairs(summed_tables(database)) do
    local parts = "SELECT %s AS part FROM %s UNION SELECT part FROM checksums WHERE name = ?"
    for _, row in ipairs(database:run(parts:format(PARTS[name] or "''", name), name)) do
      if not adds_up(database, name, row.part) then
        failing[#failing + 1] = name
        break
      end
    end
  end
  return failing
end

return checksums
