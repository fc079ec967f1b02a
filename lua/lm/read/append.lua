--- Tells what is new among the inputs of a connector in append mode, so that each row lands once.
local copy = require "lm.copy"
local errors = require "lm.errors"
local inputs = require "lm.core.input"
local names = require "lm.names"
local paths = require "lm.paths"

local LINE_END = { ["\n"] = true, ["\r"] = true }

--- The part of a delivery that was landed, if it starts with the rows that a file had above its totals or footer.
---@param delivery lm.Delivery
---@param note lm.FileNote
---@return lm.FileNote?
local function above_footer(delivery, note)
  if note.body and delivery:digest_text(note.body.size) == note.body.digest then
    local part = copy(note)
    part.rows = note.body.rows
    return part
  end
end

--- The part of a delivery that was landed, if it starts with all of a file. Refuses one that goes on in the
--- middle of a row.
---@param delivery lm.Delivery
---@param note lm.FileNote
---@param last string? The last byte that was landed.
---@param following string?
---@return lm.FileNote
local function before_growth(delivery, note, last, following)
  -- Another gzip member starts with 0x1F.
  local part = (LINE_END[last] or LINE_END[following] or following == "\31") and note or above_footer(delivery, note)
  local advice = 'to land every file afresh, run once with mode = "replace"'
  return part or errors.raise(409, "%s: its last line has grown since it was landed; %s", delivery.name, advice)
end

--- Hashes a delivery, and finds out whether it starts with the rows that `note` describes.
---@param delivery lm.Delivery
---@param note? lm.FileNote
local function examine(delivery, note)
  local bytes <close> = delivery:bytes()
  if note and note.size > 0 then
    local digest, _, last = inputs.digest(bytes, note.size)
    local _, size, following = inputs.digest(bytes, note.size + 1)
    if digest ~= note.digest then
      delivery.earlier = above_footer(delivery, note)
    elseif size > note.size then
      delivery.earlier = before_growth(delivery, note, last, following)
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
    present[delivery.key] = delivery.earlier and delivery.earlier.digest or delivery.digest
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

--- Whether a file is named as rotation names another: app-1.csv or old-app.csv for app.csv, and beside
--- that file app.2.csv for app.1.csv.
---@param path string
---@param other string
---@param present table<string, true> The keys of this run's files.
---@return boolean
local function is_named_after(path, other, present)
  local base = other:gsub("%.%d%d?%d?(%.?%a*)$", "%1")
  local stem = (present[base] and base or other):match("[^/]*$"):gsub("%.%a+$", "")
  local ending = stem:find "%d$" and "%D" or "%A"
  return path ~= other and (" " .. path:match "[^/]*$" .. " "):find("%W" .. stem:gsub("%p", "%%%0") .. ending) ~= nil
end

--- The longest of some contents that a delivery has once it is unpacked, or starts with if it is a rotated log.
---@param delivery lm.Delivery
---@param keys string[] Of notes, the shortest first.
---@param seen table<string, lm.FileNote>
---@param present table<string, true>
---@return integer? place
---@return lm.FileNote? part
---@return string? unrelated The key of one that it starts with, though it is not named after it.
local function continued(delivery, keys, seen, present)
  local raw <close> = inputs.file(delivery.path, delivery.name)
  local unpacked <close> = inputs.gunzip(raw, delivery.name)
  local bytes <close> = inputs.hashed(unpacked)
  local found, part, unrelated
  for place, key in ipairs(keys) do
    local note, landed = seen[key], nil
    local digest, size, last = inputs.digest(bytes, note.size)
    if digest == note.digest and note.rows > 0 then
      local _, longer, following = inputs.digest(bytes, size + 1)
      if longer == size then
        landed = note
      elseif is_named_after(delivery.key, key, present) then
        landed = before_growth(delivery, note, last, following)
      else
        unrelated = key
      end
    elseif note.body and is_named_after(delivery.key, key, present) then
      landed = above_footer(delivery, note)
    end
    found, part = landed and place or found, landed or part
  end
  return found, part, unrelated
end

--- Finds the deliveries that continue a file which is no longer there.
---@param fresh lm.Delivery[]
---@param gone table<string, string[]>
---@param present table<string, true>
---@param context lm.LandContext
local function find_rotated(fresh, gone, present, context)
  local seen, saw, keys = context.seen, context.saw, {}
  for _, same in pairs(gone) do
    table.move(same, 1, #same, #keys + 1, keys)
  end
  table.sort(keys, function(a, b)
    return seen[a].size < seen[b].size or seen[a].size == seen[b].size and a < b
  end)
  for _, delivery in ipairs(fresh) do
    local is_new = keys[1] and not (delivery:is_stream() or paths.is_url(delivery.path))
    is_new = is_new and (delivery.earlier or { rows = 0 }).rows == 0
    local place, part, unrelated
    if is_new then
      place, part, unrelated = continued(delivery, keys, seen, present)
    end
    if place and part then
      local key = table.remove(keys, place)
      delivery.earlier, saw[key] = part, saw[key] ~= seen[key] and saw[key] or nil
      local note = "%s gives only what follows its first %s, which were landed from %s"
      context.notify(note:format(delivery.name, names.count(part.rows, "row"), paths.show(key)))
    elseif unrelated then
      local note = "%s lands whole: it starts with the %s of %s, but is not named as that file rotated would be"
      context.notify(note:format(delivery.name, names.count(seen[unrelated].rows, "row"), paths.show(unrelated)))
    end
  end
end

--- The deliveries that hold new rows. Carries the last run's notes forward.
---@param deliveries lm.Delivery[]
---@param context lm.LandContext
---@return lm.Delivery[]
return function(deliveries, context)
  local seen, saw, fresh, present = context.seen, context.saw, {}, {}
  for key, note in pairs(seen) do
    saw[key] = note.digest and note
  end
  for _, delivery in ipairs(deliveries) do
    present[delivery.key] = true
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
  find_rotated(fresh, gone, present, context)
  for _, delivery in ipairs(fresh) do
    local note = seen[delivery.key]
    if note and saw[delivery.key] == note and not delivery.earlier and not delivery:is_stream() then
      delivery.overwrites = note.overwrites or note.rows > 0 or nil
      -- For a file that is written anew each time, once is enough.
      if delivery.overwrites and not note.overwrites then
        local message = "%s lands whole, beside its earlier %s: it has changed, and not just by new rows at its end"
        context.notify(message:format(delivery.name, names.count(note.rows, "row")))
      end
    end
  end
  return fresh
end
