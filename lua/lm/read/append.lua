--- Tells what is new among the inputs of a connector in append mode, so that each row lands once.
local errors = require "lm.errors"
local inputs = require "lm.core.input"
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
        errors.raise(
          409,
          '%s: its last line has grown since it was landed; to land every file afresh, run once with mode = "replace"',
          delivery.name
        )
      end
      delivery.earlier = note
    end
  end
  delivery.digest = inputs.digest(bytes)
end

--- The deliveries that hold new rows. Carries the last run's notes forward.
---@param deliveries lm.Delivery[]
---@param context lm.LandContext
---@return lm.Delivery[]
return function(deliveries, context)
  local landed, fresh = {}, {}
  for _, key in ipairs(require("lm.names").sorted(context.seen)) do
    local note = context.seen[key]
    context.saw[key] = note.digest and note
    landed[note.digest or ""] = landed[note.digest] or key
  end
  for _, delivery in ipairs(deliveries) do
    local note = context.saw[delivery.key]
    if not delivery:is_stream() then
      examine(delivery, note)
    end
    local twin = landed[delivery.digest]
    if not twin then
      fresh[#fresh + 1] = delivery
    elseif not note or note.digest ~= delivery.digest then
      context.saw[delivery.key] = context.seen[twin]
      context.notify(("%s is left out: it is the same as %s, already landed"):format(delivery.name, paths.show(twin)))
    end
  end
  return fresh
end
