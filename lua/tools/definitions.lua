--- Returns the `lm` module as lua-language-server's annotations, so that an editor completes manifests.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"

local HEAD = [[
---@meta lm
-- Generated from the definitions of lm's constructors.

--- A connector, an entity or another declaration.
---@class lm.node
---@field _as "node"

--- What a connector reads.
---@class lm.source
---@field _as "source"

--- What a connector does to each row.
---@class lm.hook
---@field _as "hook"

---@class lm.hooks
local hooks = {}

---@class lm
---@field version string
local lm = { hooks = hooks }

lm.decimal = require("lm.core.value").decimal
lm.date = require("lm.core.value").date
lm.time = require("lm.core.value").time
lm.fold = require("lm.core.key").fold

--- Opens a store, which is made when something is first written to it.
---@param path? string A file, or ":memory:". Default: $LM_STORE, else "lm.db".
---@param options? table
---@return any hub
function lm.open(path, options) end

--- A lookup table for the functions of a manifest, which is read when they first use it.
---@param options table
---@return any index
function lm.index(options) end
]]

local CONSTRUCTOR = [[
--- %s
---
--- ```lua
--- %s
--- ```
---@param fields %s
---@return lm.%s
function %s.%s(fields) end
]]

local OWNERS = { node = "lm", source = "lm", hook = "hooks" }

--- A shape's type. Each record in it becomes a class, which is added to `parts`.
---@param shape lm.Shape|lm.Definition
---@param class string The name for such a class.
---@param parts string[]
---@return string
local function type_of(shape, class, parts)
  if shape.annotation then
    return (shape.annotation:gsub("ITEM", { ITEM = shape.item and type_of(shape.item, class, parts) }))
  elseif shape.alternatives then
    local types = {}
    for i, alternative in ipairs(shape.alternatives) do
      types[i] = type_of(alternative, class, parts)
    end
    return table.concat(types, "|")
  elseif not shape.fields then
    return "any"
  end
  local lines = { "---@class " .. class }
  for _, one in ipairs(shape.fields) do
    local default = one.default ~= nil and type(one.default) ~= "table" and errors.show(one.default)
    local taken = type_of(one[2], class .. "." .. one[1], parts)
    lines[#lines + 1] = "--- " .. one[3] .. (default and (" Default: `%s`."):format(default) or "")
    lines[#lines + 1] = ("---@field %s%s %s"):format(one[1], one.required and "" or "?", taken)
  end
  parts[#parts + 1] = table.concat(lines, "\n") .. "\n"
  return class
end

---@param family lm.Family
---@param kind string
---@param parts string[]
local function add_constructor(family, kind, parts)
  local definition = declare.definition(family, kind) --[[@as lm.Definition]]
  local class = ("lm.%s.%s"):format(family, kind)
  local taken = type_of(definition, class, parts)
  for _, one in ipairs(definition.fields) do
    if one[1] == definition.shorthand then
      taken = taken .. "|" .. type_of(one[2], class .. "." .. one[1], {})
    end
  end
  local example = definition.example:gsub("\n", "\n--- ")
  parts[#parts + 1] = CONSTRUCTOR:format(definition.summary, example, taken, family, OWNERS[family], kind)
end

---@return string
return function()
  local parts = { HEAD }
  for _, family in ipairs { "node", "source", "hook" } do
    for _, kind in ipairs(declare.kinds(family)) do
      add_constructor(family, kind, parts)
    end
  end
  return table.concat(parts, "\n") .. "\nreturn lm\n"
end
