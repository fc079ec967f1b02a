--- Tells what is new among the inputs of a connector in append mode, so that each row lands once.
local errors = require "lm.errors"
local inputs = require "lm.core.input"
local names = require "lm.names"
local paths = require "lm.paths"

local LINE_END = { ["\n"] = true, ["\r"] = true }

--- Hashes a delivery, and finds out whether it starts with the bytes that `note` describes.
---@param delivery lm.Delivery
---@param note? lm.FileNote
local function examine(delivery, note)
  local bytes <close> = delivery:bytes()
  if note then
    local digest, _, last = inputs.digest(bytes, note.size)
    local _, size, following = inputs.digest(bytes, note.size + 1)
    if digest == note.digest and size > note.size then
      -- Another gzip member starts with 0x1F.
      if not (LINE_END[last] or LINE_END[following] or following == "\31") then
        local advice = 'to land every file afresh, run once with mode = "replace"'
        errors.raise(409, "%s: its last line has grown since it was landed; %s", delivery.name, advice)
      end
      delivery.earlier = note
    end
  end
  delivery.digest = inputs.digest(bytes)
end

--- The names under which the last run noted contents that are no longer there, by digest.
---@param deliveries lm.Delivery[]
---@param seen table<string, lm.FileNote>
---@return table<string, string[]>
local function departed(deliveries, seen)
  local present, gone = {}, {}
  for _, delivery in ipairs(deliveries) do
    present[delivery.key] = delivery.digest
  end
  for _, key in ipairs(names.sorted(seen)) do
    local digest = seen[key].digest
    if digest and present[key] ~= digest then
      gone[digest] = gone[digest] or {}
      table.insert(gone[digest], key)
    end
  end
  return gone
end

--- The deliveries that hold new rows. Carries the last run's notes forward.
---@param deliveries lm.Delivery[]
---@param context lm.LandContext
---@return lm.Delivery[]
return function(deliveries, context)
  local seen, saw, fresh = context.seen, context.saw, {}
  for key, note in pairs(seen) do
    saw[key] = note.digest and note
  end
  for _, delivery in ipairs(deliveries) do
    if not delivery:is_stream() then
      examine(delivery, saw[delivery.key])
    end
  end
  local gone = departed(deliveries, seen)
  for _, delivery in ipairs(deliveries) do
    local note = seen[delivery.key]
    if not note or note.digest ~= delivery.digest then
      local old_key = table.remove(gone[delivery.digest] or {}, 1)
      if old_key then
        saw[old_key] = saw[old_key] ~= seen[old_key] and saw[old_key] or nil
        saw[delivery.key] = seen[old_key]
        context.notify(("%s is left out: it was landed as %s"):format(delivery.name, paths.show(old_key)))
      else
        fresh[#fresh + 1] = delivery
      end
    end
  end
  return fresh
end
