--- Shows a Lua value to someone at a prompt.
local errors = require "lm.errors"
local names = require "lm.names"

local inspect = {}

local DEEPEST, MOST_ITEMS = 4, 100

---@param value any
---@return boolean
local function is_plain(value)
  local class = getmetatable(value)
  return type(value) == "table" and not (type(class) == "table" and class.__tostring)
end

---@param key any
---@return string
local function key_text(key)
  return type(key) == "string" and key:match "^[%a_][%w_]*$" or ("[%s]"):format(errors.show(key))
end

--- A value on one line, as Lua would write it.
---@param value any
---@param depth integer
---@param open table<table, boolean?> The tables that it lies in.
---@return string
local function literal(value, depth, open)
  if not is_plain(value) then
    return type(value) == "string" and errors.show(value) or type(value) == "function" and "function" or tostring(value)
  elseif depth > DEEPEST or open[value] then
    return "{...}"
  end
  open[value] = true
  local items, fields = {}, {}
  for key, item in pairs(value) do
    if #items + #fields == MOST_ITEMS then
      fields[#fields + 1] = "..."
      break
    end
    local text = literal(item, depth + 1, open)
    if key == #items + 1 then
      items[key] = text
    else
      fields[#fields + 1] = key_text(key) .. " = " .. text
    end
  end
  open[value] = nil
  table.sort(fields, function(a, b)
    return a ~= b and (b == "..." or a ~= "..." and a < b)
  end)
  table.move(fields, 1, #fields, #items + 1, items)
  return items[1] and ("{ %s }"):format(table.concat(items, ", ")) or "{}"
end

--- The columns of a list of rows; nil for any other table.
---@param list table
---@return { name: string, type: lm.Type? }[]?
local function columns_of(list)
  local seen, columns = {}, {}
  for position, row in pairs(list) do
    if math.type(position) ~= "integer" or not is_plain(row) or not list[math.max(position - 1, 1)] then
      return nil
    end
    for name, value in pairs(row) do
      if type(name) ~= "string" or type(value) == "table" and name ~= "_conflicts" then
        return nil
      end
      seen[name] = true
    end
  end
  local conflicts = seen._conflicts and { name = "_conflicts", type = "conflicts" }
  seen._conflicts = nil
  for i, name in ipairs(names.sorted(seen)) do
    columns[i] = { name = name }
  end
  columns[#columns + 1] = conflicts
  return columns[1] and columns
end

--- Rows as a table, a summary as the commands print it, and any other table as Lua.
---@param value any
---@return string
function inspect.show(value)
  if not is_plain(value) then
    return tostring(value)
  elseif rawget(value, "seconds") and type(rawget(value, "nodes")) == "table" then
    return require("lm.cli.summary").render(value):sub(1, -2)
  end
  local columns = columns_of(value)
  return columns and require("lm.write.table").render_rows(columns, value) or literal(value, 1, {})
end

return inspect
