--- Returns the text of docs/reference.md, from the constructors' definitions.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"

local INTRODUCTION = [[
# Reference

Every constructor and its fields. Where a list is wanted, one item by itself stands for a list of it.
`make reference` writes this page from the definitions in `lua/lm/`.
]]

local FAMILIES = {
  { "node", title = "Declarations", prefix = "lm." },
  { "source", title = "Sources", prefix = "lm." },
  { "hook", title = "Hooks", prefix = "hooks." },
}

local function help(one)
  local default = one.default ~= nil and type(one.default) ~= "table" and errors.show(one.default)
  return one[3] .. (one.required and " **Required.**" or default and (" Default: `%s`."):format(default) or "")
end

--- Adds a table row for each field inside a shape, however deep.
local function add_fields(lines, shape, outer)
  if shape.item then
    return add_fields(lines, shape.item, outer .. (shape.wants:find "^pairs" and ".NAME" or "[]"))
  end
  for _, alternative in ipairs(not shape.fields and shape.alternatives or {}) do
    add_fields(lines, alternative, outer)
  end
  for _, one in ipairs(shape.fields or {}) do
    local path = outer and outer .. "." .. one[1] or one[1]
    local takes = one[2].wants:gsub("{ [%l_, ]+ }", "a table of fields")
    lines[#lines + 1] = ("| `%s` | %s | %s |"):format(path, takes:gsub("|", "\\|"), (help(one):gsub("|", "\\|")))
    add_fields(lines, one[2], path)
  end
end

local function section(name, definition)
  local lines = { "| Field | Takes | Meaning |", "|---|---|---|" }
  add_fields(lines, definition)
  local shorthand = definition.shorthand and (" A value by itself gives `%s`."):format(definition.shorthand) or ""
  local text = "### %s\n\n%s%s\n\n```lua\n%s\n```\n\n%s\n"
  return text:format(name, definition.summary, shorthand, definition.example, table.concat(lines, "\n"))
end

return function()
  local parts = { INTRODUCTION }
  for _, family in ipairs(FAMILIES) do
    local links, sections = {}, {}
    for i, kind in ipairs(declare.kinds(family[1])) do
      local name = family.prefix .. kind
      links[i] = ("[%s](#%s)"):format(kind, (name:gsub("%.", "")))
      sections[i] = section(name, declare.definition(family[1], kind))
    end
    parts[#parts + 1] = ("## %s\n\n%s\n"):format(family.title, table.concat(links, ",\n"))
    parts[#parts + 1] = table.concat(sections, "\n")
  end
  return table.concat(parts, "\n")
end
