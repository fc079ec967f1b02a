--- Makes the constructors (`lm.entity`, `lm.csv`, `lm.hooks.trim`) from their definitions. Each
--- definition is one file in its family's folder, and needs no other registration.
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local modules = require "lm.modules"
local names = require "lm.names"
local paths = require "lm.paths"
local system = require "lm.core.system"

local declare = {}

---@alias lm.Family "node"|"source"|"hook"

--- Checked fields in their normal form, and where they came from.
---@class lm.Declaration
---@field _as lm.Family
---@field _kind string The constructor's name.
---@field _where string "file:line"
---@field [string] any

---@class lm.Definition
---@field summary string One sentence.
---@field example string A call of the constructor.
---@field fields lm.Field[]
---@field shorthand? string The field that a lone string gives, as in `lm.csv "a.csv"`.
---@field check? fun(declaration: lm.Declaration, report: fun(path: string, message: string)) Rules between fields.

--- The manifest being evaluated. It gathers mistakes, so that all can be shown at once; with no
--- manifest, a constructor raises its own.
---@class lm.Loading
---@field folder string
---@field mistake fun(file: string?, line: integer, path: string, message: string)
---@type lm.Loading?
declare.loading = nil

local PACKAGES = { node = "lm.nodes", source = "lm.connectors", hook = "lm.hooks" }
local PREFIXES = { node = "lm.", source = "lm.", hook = "lm.hooks." }

---@param family lm.Family
---@param kind any
---@return any definition An lm.Definition, with what its family adds; or nil.
function declare.definition(family, kind)
  return type(kind) == "string" and modules.find(PACKAGES[family], kind) or nil
end

--- The names of a family's constructors, in order.
---@param family lm.Family
---@return string[]
function declare.kinds(family)
  return modules.list(PACKAGES[family])
end

--- What messages call a declaration: "orders.lua:12: parse_date".
---@param declaration lm.Declaration
---@return string
function declare.where(declaration)
  return (declaration._where ~= "" and paths.show(declaration._where) .. ": " or "") .. declaration._kind
end

---@param family lm.Family
---@param kind string
---@param definition lm.Definition
---@param file? string
---@param line integer
---@param given any
---@param ... any
---@return lm.Declaration
local function construct(family, kind, definition, file, line, given, ...)
  local loading, mistakes, sound = declare.loading, {}, true
  local origin = { _as = family, _kind = kind, _where = file and ("%s:%d"):format(paths.absolute(file), line) or "" }
  local function report(path, message)
    sound = false
    if loading then
      loading.mistake(file, line, path == "" and kind or kind .. "." .. path, message)
    else
      mistakes[#mistakes + 1] = ("%s%s: %s"):format(declare.where(origin), path == "" and "" or "." .. path, message)
    end
  end
  -- assert and gsub hand on a second value too, as in lm.csv(assert(os.getenv "IN", "set IN")).
  if type((...)) == "table" or family == "hook" and type((...)) == "string" then
    local message = "got %d arguments; give it one, with all its fields and columns, as in %s"
    report("", message:format(1 + select("#", ...), definition.example))
  end
  if definition.shorthand and type(given) ~= "table" then
    given = { [definition.shorthand] = given }
  end
  local checker = { folder = loading and loading.folder, report = report }
  local declaration = field.check(field.record(definition.fields), given, "", checker) or {}
  for key, value in pairs(origin) do
    declaration[key] = value
  end
  if sound and definition.check then
    definition.check(declaration, report)
  end
  errors.raise_all(mistakes)
  return declaration
end

---@param family lm.Family
---@param kind any
---@return (fun(fields: table|string): lm.Declaration)?
function declare.constructor(family, kind)
  local definition = declare.definition(family, kind)
  return definition and system.located(function(...)
    return construct(family, kind, definition, ...)
  end)
end

--- What to say of a constructor that does not exist, and the family of the one that was likely meant.
---@param family lm.Family
---@param kind string
---@return string advice
---@return lm.Family? meant
local function instead_of(family, kind)
  if family == "node" and declare.definition("hook", kind) then
    return ("did you mean lm.hooks.%s?"):format(kind), "hook"
  end
  local known, sources = declare.kinds(family), family == "node" and declare.kinds "source" or {}
  local nearest = names.nearest(kind, table.move(sources, 1, #sources, #known + 1, known))
  return names.advice(kind, known), nearest and (declare.definition(family, nearest) and family or "source")
end

--- Stands in for a constructor that does not exist, and reports it when called. Outside a manifest,
--- only a name that looks like a slip has one.
---@param family lm.Family
---@param kind any
---@return function?
function declare.unknown(family, kind)
  local loading, name = declare.loading, PREFIXES[family] .. tostring(kind)
  local advice, meant = instead_of(family, tostring(kind))
  return (loading or meant)
    and system.located(function(file, line)
      if not loading then
        errors.raise(400, "%s: does not exist; %s", name, advice)
      end
      assert(loading).mistake(file, line, name, "does not exist; " .. advice)
      return { _as = meant or family }
    end)
end

return declare
