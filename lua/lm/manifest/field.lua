--- The shapes that a manifest's fields can have. One list of fields for each constructor drives its
--- checks, its help and the reference.
local errors = require "lm.errors"
local names = require "lm.names"
local paths = require "lm.paths"

local field = {}

--- What a check reports to.
---@class lm.Checker
---@field folder? string What paths are relative to.
---@field report fun(path: string, message: string)

---@class lm.Shape
---@field wants string What would work, such as "a list of column names".
---@field fits fun(value: any): boolean Whether the value is of this kind at all.
---@field refine? fun(value: any, path: string, checker: lm.Checker): any Checks its parts; returns its normal form.
---@field fields? lm.Field[] Of a record.
---@field item? lm.Shape Of a list or of pairs.
---@field alternatives? lm.Shape[] Of an `either`.
---@field annotation? string Its type for an editor, in which ITEM is that of `item`. Default: by its parts, or any.

---@class lm.Field
---@field [1] string Its name.
---@field [2] lm.Shape
---@field [3] string One sentence of help.
---@field required? boolean
---@field default? any

--- Returns the value in its normal form, or reports what is wrong and returns nil.
---@param shape lm.Shape
---@param value any
---@param path string Position in the declaration, such as "sources[2].map".
---@param checker lm.Checker
---@return any
function field.check(shape, value, path, checker)
  if not shape.fits(value) then
    local wraps_it = shape.fields and shape.fields[1] and shape.fields[1][1] == "table" and field.table.fits(value)
    checker.report(path, ("got %s; use %s"):format(errors.show(value), wraps_it and "{ table = ... }" or shape.wants))
    return nil
  elseif shape.refine then
    return shape.refine(value, path, checker)
  end
  return value
end

---@param wants string
---@param fits fun(value: any): boolean
---@param refine? fun(value: any, path: string, checker: lm.Checker): any
---@return lm.Shape
function field.shape(wants, fits, refine)
  return { wants = wants, fits = fits, refine = refine }
end

---@param annotation string
---@param shape lm.Shape
---@return lm.Shape
local function annotated(annotation, shape)
  shape.annotation = annotation
  return shape
end

---@param wanted type
---@return fun(value: any): boolean
local function of_type(wanted)
  return function(value)
    return type(value) == wanted
  end
end

---@param value any
---@return boolean
local function is_word(value)
  return type(value) == "string" and value ~= "" and utf8.len(value) ~= nil and not value:find "%z"
end

---@param value any
---@return boolean
local function is_plain_table(value)
  return type(value) == "table" and rawget(value, "_as") == nil
end

field.text = annotated("string", field.shape("text", of_type "string"))
field.name = annotated("string", field.shape("a name", is_word))
field.column = annotated("string", field.shape("a column name", is_word))
field.boolean = annotated("boolean", field.shape("true or false", of_type "boolean"))
field.func = annotated("function", field.shape("a function", of_type "function"))

field.path = field.shape("a path", function(value)
  return type(value) == "string" and value ~= ""
end, function(path, _, checker)
  return paths.absolute(path, checker.folder)
end)
field.path.annotation = "string"

field.zone = field.shape('a region name such as "Europe/Paris", which knows its summer time', function(value)
  return is_word(value) and require("lm.core.value").is_zone(value)
end)
field.zone.annotation = "string"

--- One value of a cell.
field.value = field.shape("text, an integer, a boolean, an lm.decimal, an lm.date or an lm.time", function(value)
  return type(value) ~= "table" and select(2, require("lm.core.value").printed(value)) == nil
end)

---@param low integer
---@param high? integer
---@return lm.Shape
function field.integer(low, high)
  local wants = ("a whole number from %d%s"):format(low, high and " to " .. high or "")
  local shape = field.shape(wants, function(value)
    return math.type(value) == "integer" and value >= low and value <= (high or value)
  end)
  return annotated("integer", shape)
end

---@param allowed string[] In the order shown to users.
---@return lm.Shape
function field.choice(allowed)
  local shape = field.shape("one of: " .. table.concat(allowed, ", "), function(value)
    for _, name in ipairs(allowed) do
      if value == name then
        return true
      end
    end
    return false
  end)
  return annotated('"' .. table.concat(allowed, '"|"') .. '"', shape)
end

field.type = field.choice { "text", "bigint", "numeric", "date", "timestamp", "boolean" }
field.fold = field.choice { "number", "exact" }
field.on_error = field.choice { "stop", "reject", "empty" }

--- A list. One item by itself stands for a list of it.
---@param item lm.Shape
---@param least? integer How many items it needs. Default 1.
---@return lm.Shape
function field.list(item, least)
  local shape = field.shape("a list, each item " .. item.wants, function(value)
    return is_plain_table(value) or item.fits(value)
  end, function(value, path, checker)
    if not is_plain_table(value) or (item.fields and next(value) and value[1] == nil) then
      value = { value }
    end
    local list, last = {}, 0
    for key in pairs(value) do
      if math.type(key) == "integer" and key > 0 then
        last = math.max(last, key)
      else
        checker.report(path, ("got the field %s; use a list, each item %s"):format(errors.show(key), item.wants))
      end
    end
    for i = 1, last do
      list[#list + 1] = field.check(item, value[i], ("%s[%d]"):format(path, i), checker)
    end
    if not next(value) and (least or 1) > 0 then
      checker.report(path, "is empty; give at least " .. item.wants)
    end
    return list
  end)
  shape.item = item
  return annotated("ITEM|(ITEM)[]", shape)
end

field.columns = field.list(field.column)

---@param path string
---@param key any
---@return string
local function child(path, key)
  return path == "" and tostring(key) or path .. "." .. tostring(key)
end

--- A table's keys: positions in order, then the rest by their spelling.
---@param value table
---@return any[]
function field.keys_in_order(value)
  local keys = {}
  for key in pairs(value) do
    keys[#keys + 1] = key
  end
  table.sort(keys, function(a, b)
    if type(a) == "number" or type(b) == "number" then
      return type(a) == "number" and (type(b) ~= "number" or a < b)
    end
    return tostring(a) < tostring(b)
  end)
  return keys
end

--- A table from names of the user's choosing to items.
---@param item lm.Shape
---@return lm.Shape
function field.pairs(item)
  local shape = field.shape("pairs, each a name = " .. item.wants, is_plain_table, function(value, path, checker)
    local checked = {}
    for _, key in ipairs(field.keys_in_order(value)) do
      if type(key) == "string" then
        checked[key] = field.check(item, value[key], child(path, key), checker)
      else
        checker.report(path, ("got %s without a name; use name = %s"):format(errors.show(value[key]), item.wants))
      end
    end
    return checked
  end)
  shape.item = item
  return annotated("table<string, ITEM>", shape)
end

--- A table with known fields.
---@param fields lm.Field[]
---@return lm.Shape
function field.record(fields)
  local known, listed = {}, {}
  for i, one in ipairs(fields) do
    known[one[1]], listed[i] = true, one[1]
  end
  local wants = ("{ %s }"):format(table.concat(listed, ", "))
  local shape = field.shape(wants, is_plain_table, function(value, path, checker)
    local checked, misspelt = {}, {}
    for _, key in ipairs(field.keys_in_order(value)) do
      if type(key) ~= "string" then
        checker.report(path, ("got %s without a field name; use %s"):format(errors.show(value[key]), wants))
      elseif not known[key] then
        misspelt[names.nearest(key, listed) or key] = true
        checker.report(child(path, key), "unknown field; " .. names.advice(key, listed))
      end
    end
    for _, one in ipairs(fields) do
      local name = one[1]
      if value[name] ~= nil then
        checked[name] = field.check(one[2], value[name], child(path, name), checker)
      elseif one.required and not misspelt[name] then
        checker.report(child(path, name), "is missing; give " .. one[2].wants)
      else
        checked[name] = one.default
      end
    end
    return checked
  end)
  shape.fields = fields
  return shape
end

--- The first of several shapes that fits.
---@param ... lm.Shape
---@return lm.Shape
function field.either(...)
  local shapes, wanted = { ... }, {}
  for i, shape in ipairs(shapes) do
    wanted[i] = shape.wants
  end
  local function fitting(value)
    for _, shape in ipairs(shapes) do
      if shape.fits(value) then
        return shape
      end
    end
  end
  local either = field.shape(table.concat(wanted, ", or "), function(value)
    return fitting(value) ~= nil
  end, function(value, path, checker)
    return field.check(fitting(value), value, path, checker)
  end)
  either.alternatives = shapes
  return either
end

--- What a constructor of that family returned.
---@param family lm.Family
---@param wants string
---@return lm.Shape
function field.declared(family, wants)
  local shape = field.shape(wants, function(value)
    return type(value) == "table" and rawget(value, "_as") == family
  end)
  return annotated("lm." .. family, shape)
end

--- What a connector, an entity or a join is called.
field.node_name = field.shape("a name of letters, digits, spaces, _ and -", function(value)
  return is_word(value) and #value <= 100 and value:find "^[%w_\128-\255][%w_ \128-\255-]*$" ~= nil
end)
field.node_name.annotation = "string"

local table_name = annotated("string", field.shape("a table's name", is_word))

--- The fields that every table's declaration has.
field.description = { "description", field.text, "What a row stands for." }
field.scopes = { "scopes", field.list(field.name, 0), "The audiences that it belongs to." }

--- Another table. Loading a manifest replaces a declaration here by its table's name.
field.table = field.either(table_name, field.declared("node", "its declaration"))

return field
