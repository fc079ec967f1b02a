--- Opens and names the files of the commands that work with no manifest.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local land = require "lm.land.land"
local names = require "lm.names"
local paths = require "lm.paths"

local files = {}

local DATABASES = { sqlite = true, sqlite3 = true, db = true }

--- What follows a file's folder, without its extensions; and the one of those that names its format.
---@param path string
---@return string stem
---@return string? extension
local function split(path)
  local name = paths.show(path):match("([^/]*)/*$"):gsub("%.[Gg][Zz]$", "")
  local stem, extension = name:match "^(.+)%.(%w+)$"
  return stem or name, extension and extension:lower()
end

---@param path string
---@return string
local function only_table(path)
  if require("lfs").attributes(path, "mode") ~= "file" then
    errors.raise(404, "there is no file %s", paths.show(path))
  end
  local database <close> = require("lm.core.sqlite").open(paths.absolute(path), paths.show(path), "read")
  local tables = database:run "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
  if #tables ~= 1 then
    local message = "%s has %s; name one in a manifest, with lm.sqlite { path = ..., table = ... }"
    errors.raise(400, message, paths.show(path), names.count(#tables, "table"))
  end
  return tables[1].name
end

--- The source whose format a file's name ends in; CSV for any other.
---@param path string
---@param encoding? string
---@return lm.Declaration
function files.source(path, encoding)
  local extension, fields = select(2, split(path)), { path = path, encoding = encoding }
  local found = DATABASES[extension] and "sqlite" or "csv"
  for _, kind in ipairs(extension and extension ~= "csv" and declare.kinds "source" or {}) do
    for _, own in ipairs(declare.definition("source", kind).extensions or {}) do
      found = own == extension and kind or found
    end
  end
  fields.table = found == "sqlite" and only_table(path) or nil
  local source = assert(declare.constructor("source", found))(fields)
  source._where = ""
  return source
end

--- Lands rows with no store. A bad one stops them.
---@param connector { from: lm.Declaration?, hooks: lm.Declaration[]? }
---@param notify fun(message: string)
---@param flow? lm.Flow Rows to use in place of `from`.
---@return lm.Flow
function files.land(connector, notify, flow)
  local stopping = { from = connector.from, hooks = connector.hooks, on_error = "stop" }
  return (land({ connector = stopping, seen = {}, saw = {}, skipped = 0, notify = notify, reject = error }, flow))
end

--- The ways to name a file, from the shortest.
---@param path string
---@return string[]
local function names_for(path)
  local stem, extension = split(path)
  local folder = (paths.is_url(path) and paths.show(path) or paths.absolute(path)):match "([^/]+)/[^/]*$"
  local ways = { stem, ("%s_%s"):format(stem, extension or ""), ("%s_%s"):format(folder or "", stem) }
  for i, way in ipairs(ways) do
    way = way:gsub(utf8.len(way) and "[^%w\128-\255]+" or "%W+", "_"):match "^_*(.-)_*$"
    ways[i] = way == "" and "file" or way:sub(1, #way > 80 and utf8.offset(way, 0, 81) - 1 or -1)
  end
  return ways
end

--- A connector's name for each file: its own, with its format, folder or position if others share that.
---@param list { path: string }[]
---@return string[]
function files.names(list)
  local ways, counts, chosen, taken = {}, { {}, {}, {} }, {}, {}
  for i, source in ipairs(list) do
    ways[i] = names_for(source.path)
    for level, way in ipairs(ways[i]) do
      counts[level][names.caseless(way)] = (counts[level][names.caseless(way)] or 0) + 1
    end
  end
  for i in ipairs(list) do
    local name
    for level, way in ipairs(ways[i]) do
      name = name or counts[level][names.caseless(way)] == 1 and way
    end
    chosen[i] = names.unused(name or ("%s_%d"):format(ways[i][1], i), taken)
  end
  return chosen
end

--- A source for each file.
---@param list string[]
---@param encodings? string[] Each a name for all the text files, or FILE=NAME for one.
---@return lm.Declaration[]
function files.sources(list, encodings)
  local own, listed, shared, sources = {}, {}, nil, {}
  for _, path in ipairs(list) do
    if listed["-"] and path == "-" then
      errors.raise(400, '"-" is given twice, and standard input can be read only once; name the other file')
    end
    listed[path] = true
  end
  for _, word in ipairs(encodings or {}) do
    local path, name = word:match "^(.+)=(.*)$"
    if path and not listed[path] then
      errors.raise_option("encoding", "%s is none of the files; %s", errors.show(path), names.advice(path, list))
    elseif not require("lm.core.input").is_encoding(name or word) then
      local wants = require("lm.read.files").encoding[2].wants
      errors.raise_option("encoding", "got %s; use %s", errors.show(name or word), wants)
    end
    own[path or ""], shared = name, not path and word or shared
  end
  for i, path in ipairs(list) do
    local extension = select(2, split(path)) or ""
    local is_text = not (DATABASES[extension] or extension:find "^xls")
    sources[i] = files.source(path, is_text and (own[path] or shared) or nil)
  end
  return sources
end

return files
