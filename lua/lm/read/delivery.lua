--- One input of a source: how its bytes are opened, and how its rows are read and noted.
local errors = require "lm.errors"
local inputs = require "lm.core.input"
local paths = require "lm.paths"
local steps = require "lm.core.step"

--- What a run notes of an input, in `context.saw`.
---@class lm.FileNote
---@field digest string Of its bytes.
---@field size integer
---@field rows integer How many rows it held, bad ones included.
---@field skipped integer How many lines were not rows.
---@field columns { name: string, type: lm.Type }[]
---@field body? { digest: string, size: integer, rows: integer } In append mode, its text above any totals or footer.
---@field overwrites? boolean In append mode, it landed whole in the place of other content.

---@class lm.Delivery
---@field path string A file, "-" or an address.
---@field key string Its name in notes and in the `file` slot: the path, without any secrets.
---@field name string What messages call it.
---@field source lm.Declaration
---@field format lm.FileFormat
---@field earlier? lm.FileNote Of the part that an earlier run landed, if it has only grown since.
---@field overwrites? boolean As in its note.
---@field digest? string What its digest was a moment ago, if that was looked at.
local Delivery = {}
Delivery.__index = Delivery

---@param path string
---@param source lm.Declaration
---@param format lm.FileFormat
---@return lm.Delivery
function Delivery.new(path, source, format)
  local name = paths.show(path)
  local key = paths.is_url(path) and name or path
  return setmetatable({ path = path, key = key, name = name, source = source, format = format }, Delivery)
end

--- Its bytes as they are, hashed on the way.
---@return lm.Input
function Delivery:bytes()
  local raw <close> = paths.is_url(self.path) and require("lm.read.remote").open(self.path, self.source)
    or inputs.file(self.path, self.name)
  return inputs.hashed(raw)
end

--- Whether it can be read only once, as a pipe can.
---@return boolean
function Delivery:is_stream()
  return self.path == "-" or not paths.is_url(self.path) and require("lfs").attributes(self.path, "mode") ~= "file"
end

--- Raises the error for an input that is no longer what this run first saw.
function Delivery:changed()
  errors.raise(409, "%s changed while it was read; run again once it is complete", self.name)
end

---@param bytes lm.Input
---@return lm.Input
---@private
function Delivery:unpacked(bytes)
  local encoding = self.source.encoding
  if not encoding or encoding:lower():find "^utf%-?8$" then
    return inputs.gunzip(bytes, self.name)
  end
  local packed <close> = inputs.gunzip(bytes, self.name)
  return inputs.decode(packed, encoding, self.name)
end

--- The digest of the start of its text, unpacked and decoded.
---@param size integer
---@return string
function Delivery:digest_text(size)
  local bytes <close> = self:bytes()
  local text <close> = self:unpacked(bytes)
  local hashed <close> = inputs.hashed(text)
  local digest = inputs.digest(hashed, size)
  if self.digest and inputs.digest(bytes) ~= self.digest then
    self:changed()
  end
  return digest
end

--- Its rows, as its format gives them. Reading them all puts a note in `context.saw`.
---@param context lm.LandContext
---@return lm.Flow
function Delivery:open(context)
  local bytes, skipped = self:bytes(), context.skipped
  local input = self:unpacked(bytes)
  local opened, flow, find_body = pcall(self.format.read, input, self.name, self.source, context)
  if not opened then
    input:close()
    bytes:close()
    error(flow, 0)
  end
  flow:own(bytes)
  flow:own(input)

  local note, count = { columns = {}, overwrites = self.overwrites }, steps.count()
  for i, column in ipairs(flow.columns) do
    note.columns[i] = { name = column.name, type = column.type, blank = column.blank }
  end
  flow:step(count)
  flow:at_end(function()
    note.digest, note.size = inputs.digest(bytes)
    if note.digest ~= (self.digest or note.digest) then
      self:changed()
    end
    if find_body and self.digest then
      local size, rows = find_body()
      note.body = rows > 0 and { digest = self:digest_text(size), size = size, rows = rows } or nil
    end
    context.saw[self.key] = note
  end)
  flow:own {
    close = function()
      note.rows, note.skipped = count:counts(), context.skipped - skipped
    end,
  }
  return flow
end

return Delivery
