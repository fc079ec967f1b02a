--- Makes a source out of a file format. The source's `path` may then be a file, a folder, a pattern,
--- "-" or an address, packed with gzip or not, and in any `encoding`.
local Delivery = require "lm.read.delivery"
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local field = require "lm.manifest.field"
local glob = require "lm.read.glob"
local inputs = require "lm.core.input"
local paths = require "lm.paths"
local remote = require "lm.read.remote"
local union = require "lm.read.union"

local files = {}

--- `read` opens one input, already unpacked and decoded, as a flow with the hidden slot `line` and
--- perhaps `raw`. `name` is what messages call the input, which is closed with the flow. Among
--- several files one may be opened twice, first only to learn its columns.
---@class lm.FileFormat: lm.Definition
---@field extensions string[] Which of a folder's files are in this format, such as "csv".
---@field read fun(input: lm.Input, name: string, from: lm.Declaration, context: lm.LandContext): lm.Flow, lm.FindBody?

--- Once an input is read: the size and the rows of what stands above its totals or footer. Zeros if it has none.
---@alias lm.FindBody fun(): integer, integer

---@type lm.Field
files.path = {
  "path",
  field.path,
  'A file, a folder, a pattern such as "in/*.csv", "-" for standard input, or an address.',
  required = true,
}

---@type lm.Field
files.encoding = {
  "encoding",
  field.shape(
    'an encoding that `iconv --list` names, such as "UTF-8", "latin1", "windows-1252" or "UTF-16"',
    function(name)
      return type(name) == "string" and inputs.is_encoding(name)
    end
  ),
  "What the text is encoded in. Default: UTF-8.",
}

---@param path string
---@return boolean
local function is_local(path)
  return path ~= "-" and not paths.is_url(path)
end

---@param format lm.FileFormat
---@param source lm.Declaration
---@return lm.Delivery[]
local function deliveries_of(format, source)
  local deliveries = {}
  for i, path in ipairs(is_local(source.path) and glob.files(source.path, format.extensions) or { source.path }) do
    deliveries[i] = Delivery.new(path, source, format)
  end
  return deliveries
end

--- Whether a delivery still has the bytes that `note` describes.
---@param delivery lm.Delivery
---@param note? lm.FileNote
---@return boolean
local function is_unchanged(delivery, note)
  if not note or delivery:is_stream() or require("lfs").attributes(delivery.path, "size") ~= note.size then
    return false
  end
  local bytes <close> = delivery:bytes()
  return inputs.digest(bytes) == note.digest
end

--- The rows of the deliveries that are new or have changed. The others would undo later upserts.
---@param source lm.Declaration
---@param deliveries lm.Delivery[]
---@param context lm.LandContext
---@return lm.Flow
local function open_changed(source, deliveries, context)
  local changed, left_out = {}, {}
  for _, delivery in ipairs(deliveries) do
    local note = context.seen[delivery.key]
    left_out[delivery.key] = is_unchanged(delivery, note) and note or nil
    changed[#changed + 1] = not left_out[delivery.key] and delivery or nil
  end
  -- Opened before the notes are carried, so that their columns do not hide one that a file lacks.
  local flow = changed[1] and union.open(paths.show(source.path), changed, context)
  for key, note in pairs(left_out) do
    context.saw[key] = note
  end
  return flow or union.open(paths.show(source.path), {}, context)
end

---@param format lm.FileFormat
---@param source lm.Declaration
---@param context lm.LandContext
---@return lm.Flow
local function open(format, source, context)
  local deliveries, appending = deliveries_of(format, source), context.connector.mode == "append"
  -- An inbox may be empty between deliveries.
  if #deliveries == 0 and not (appending and next(context.seen) and glob.is_many(source.path)) then
    errors.raise(404, "%s: %s", declare.where(source), glob.missing(source.path, format.extensions))
  elseif appending then
    return union.open(paths.show(source.path), require "lm.read.append"(deliveries, context), context)
  elseif next(context.seen) and is_local(source.path) and (context.edited or glob.is_many(source.path)) then
    return open_changed(source, deliveries, context)
  elseif #deliveries > 1 then
    return union.open(paths.show(source.path), deliveries, context)
  end
  local flow = deliveries[1]:open(context)
  union.conform(flow, deliveries[1], flow.columns, context)
  return flow
end

---@param deliveries lm.Delivery[]
---@param seen table<string, lm.FileNote>
---@param may_leave? boolean A file that has gone is no change.
---@return boolean
local function are_unchanged(deliveries, seen, may_leave)
  for _, delivery in ipairs(deliveries) do
    if not is_unchanged(delivery, seen[delivery.key]) then
      return false
    end
  end
  return next(seen) ~= nil and (may_leave or #deliveries == #require("lm.names").sorted(seen))
end

--- Completes a format's definition with the fields of an address, and with `open`, `unchanged`, `files` and `claims`.
---@param format lm.FileFormat
---@return lm.SourceDefinition
function files.source(format)
  local definition = format --[[@as lm.SourceDefinition]]
  local check = format.check
  table.move(remote.fields, 1, #remote.fields, #definition.fields + 1, definition.fields)
  function definition.check(source, report)
    remote.check(source, report)
    if check then
      check(source, report)
    end
  end
  function definition.open(source, context)
    return open(format, source, context)
  end
  function definition.unchanged(source, seen, appends)
    return is_local(source.path)
      and are_unchanged(deliveries_of(format, source), seen, appends and glob.is_many(source.path))
  end
  function definition.files(source)
    return is_local(source.path) and glob.files(source.path, format.extensions) or {}
  end
  function definition.claims(source, path)
    return is_local(source.path) and glob.covers(source.path, format.extensions, path)
  end
  return definition
end

return files
