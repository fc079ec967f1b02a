--- Turns what a user hands over (paths, declarations, lists of either) into a flat list of nodes'
--- declarations, each after those it brings along.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local evaluate = require "lm.manifest.evaluate"
local field = require "lm.manifest.field"
local fingerprint = require "lm.manifest.fingerprint"
local paths = require "lm.paths"

local load = {}

---@class lm.Declared
---@field place string
---@field declaration lm.Declaration Other tables are named in it, not nested.
---@field fingerprint string
---@field manifest? lm.Manifest

---@class lm.Gathering
---@field list lm.Declared[]
---@field by_place table<string, lm.Declared>
---@field places table<lm.Declaration, string>
---@field lists table<table, boolean> Those already gone through.
---@field mistakes string[]

---@param gathering lm.Gathering
---@param declaration lm.Declaration
---@param manifest? lm.Manifest
---@return string place
local function gather(gathering, declaration, manifest)
  if gathering.places[declaration] then
    return gathering.places[declaration]
  end
  local definition = declare.definition("node", declaration._kind) --[[@as lm.NodeDefinition]]
  local place = definition.place(declaration)
  gathering.places[declaration] = place

  local function flattened(value)
    if type(value) ~= "table" then
      return value
    elseif value ~= declaration and value._as == "node" then
      return gather(gathering, value, manifest)
    end
    local copy = {}
    for _, key in ipairs(field.keys_in_order(value)) do
      copy[key] = flattened(value[key])
    end
    return copy
  end

  local flat = flattened(declaration) --[[@as lm.Declaration]]
  local digest, indexes = fingerprint(flat, manifest and manifest.modules)
  for _, index in ipairs(indexes) do
    flat._looks_up = flat._looks_up or {}
    table.insert(flat._looks_up, flattened(index:source()))
  end
  local declared = { place = place, declaration = flat, fingerprint = digest, manifest = manifest }
  local twin = gathering.by_place[place]
  if not twin then
    gathering.by_place[place], gathering.list[#gathering.list + 1] = declared, declared
    for _, companion in ipairs(definition.companions and definition.companions(flat) or {}) do
      gather(gathering, companion, manifest)
    end
  elseif twin.fingerprint ~= declared.fingerprint then
    local message = "%s: %s is also filled by %s, which differs; give one of them another name"
    table.insert(
      gathering.mistakes,
      message:format(declare.where(flat), paths.show(place), declare.where(twin.declaration))
    )
  end
  return place
end

---@param gathering lm.Gathering
---@param given any
---@param manifest? lm.Manifest The one that returned `given`.
local function gather_all(gathering, given, manifest)
  if type(given) == "string" and not manifest then
    return load.evaluate(gathering, evaluate.read(given))
  elseif type(given) == "table" and given._as == "node" then
    gather(gathering, given, manifest)
  elseif type(given) == "table" and not given._as and next(given) then
    local keys = gathering.lists[given] and {} or field.keys_in_order(given)
    gathering.lists[given] = true
    for i, key in ipairs(keys) do
      if math.type(key) == "integer" and key > 1 and keys[i - 1] ~= key - 1 then
        local where = manifest and paths.show(manifest.path) .. ": " or ""
        local message = "%sitem %d of the list of declarations is nil; is a variable misspelt?"
        table.insert(gathering.mistakes, message:format(where, key - 1))
      end
      gather_all(gathering, given[key], manifest)
    end
  else
    local got = given == nil and "nothing"
      or type(given) == "table" and given._as and "a " .. given._as
      or errors.show(given)
    local message = manifest and paths.show(manifest.path) .. " returns %s; end it with: return "
      or "got %s; use a path, "
    table.insert(gathering.mistakes, message:format(got) .. "lm.connector {...}, lm.entity {...}, or a list of such")
  end
end

---@param gathering lm.Gathering
---@param manifest lm.Manifest
---@private
function load.evaluate(gathering, manifest)
  local returned, mistakes = evaluate.run(manifest)
  table.move(mistakes, 1, #mistakes, #gathering.mistakes + 1, gathering.mistakes)
  if #mistakes == 0 then
    gather_all(gathering, returned, manifest)
  end
end

---@param fill fun(gathering: lm.Gathering)
---@return lm.Declared[]
local function gathered(fill)
  local gathering = { list = {}, by_place = {}, places = {}, lists = {}, mistakes = {} }
  fill(gathering)
  errors.raise_all(gathering.mistakes)
  return gathering.list
end

--- Raises all the mistakes at once.
---@param given string|table
---@return lm.Declared[]
function load.given(given)
  return gathered(function(gathering)
    gather_all(gathering, given)
  end)
end

--- Runs a manifest as it was applied.
---@param manifest lm.Manifest
---@return lm.Declared[]
function load.stored(manifest)
  return gathered(function(gathering)
    load.evaluate(gathering, manifest)
  end)
end

return load
