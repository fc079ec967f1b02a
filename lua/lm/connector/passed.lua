--- Which hooks the rows that a connector has gathered have passed through, so that none has two turns on them.
local copy = require "lm.copy"
local declare = require "lm.manifest.declare"
local fingerprint = require "lm.manifest.fingerprint"
local moves = require "lm.land.moves"
local names = require "lm.names"

local passed = {}

--- What one hook does to one column, or a whole hook that cannot be taken apart.
---@class lm.Turn
---@field purpose string The same for a hook that was only altered.
---@field fingerprint string
---@field hides? boolean
---@field covers? string Of a mask. It changes with the mask, and with the renames and copies before it.
---@field is_past? boolean The connector no longer has it.

--- A hook that is new to some rows.
---@class lm.AddedHook
---@field hook lm.Declaration
---@field all lm.Declaration[] The connector's.
---@field place integer Its own among those.
---@field again? "surely"|"perhaps" It hides, and they have had it; but an added hook fills its column.
---@field later lm.Declaration[] Those after it that the rows have had.
---@field had integer[] The places of those, and of the ones after it that they are to have again.

--- A copy of a hook for other columns.
---@param hook lm.Declaration
---@param column any
---@param into? any
---@return lm.Declaration
function passed.on_columns(hook, column, into)
  local own = copy(hook)
  own.column, own.into = column, into
  return own
end

--- A connector's hooks, with one for each column where they work column by column.
---@param connector lm.Declaration
---@return lm.Declaration[]
local function taken_apart(connector)
  local hooks = {}
  for _, hook in ipairs(connector.hooks or {}) do
    local is_divided = declare.definition("hook", hook._kind).by_column
    for i, column in ipairs(is_divided and hook.column or {}) do
      hooks[#hooks + 1] = passed.on_columns(hook, { column }, hook.into and { hook.into[i] })
    end
    hooks[#hooks + 1] = not is_divided and hook or nil
  end
  return hooks
end

---@param named? string|string[]
---@return string?
local function caseless(named)
  return named and names.caseless(table.concat(moves.listed(named), "\0"))
end

--- A mask that was altered is a new one: it can only hide more.
---@param hook lm.Declaration
---@return lm.Turn
local function turn_of(hook)
  local column, into = caseless(hook.column), caseless(hook.into)
  local whole = fingerprint(passed.on_columns(hook, column, into))
  local hides = declare.definition("hook", hook._kind).hides
  return { purpose = hides and whole or fingerprint { hook._kind, column, into }, fingerprint = whole, hides = hides }
end

--- Pairs each turn of now with one earlier turn of the same hook. Among equals, it keeps their order if it can.
---@param now lm.Turn[]
---@param before lm.Turn[]
---@return table<integer, integer> former From places now to places before.
---@return lm.Turn[] gone The earlier turns that are left over.
local function paired(now, before)
  local free, former, gone, last = {}, {}, {}, 0
  for i, turn in ipairs(now) do
    free[turn.fingerprint] = free[turn.fingerprint] or {}
    table.insert(free[turn.fingerprint], i)
  end
  for i, turn in ipairs(before) do
    local places, chosen = free[turn.fingerprint] or {}, 1
    for j = #places, 1, -1 do
      chosen = places[j] > last and j or chosen
    end
    if places[chosen] then
      last = table.remove(places, chosen)
      former[last] = i
    else
      gone[#gone + 1] = turn
    end
  end
  return former, gone
end

--- The turns that rows have had once a connector has run. A hook that hides is to have another if it is put back.
---@param connector lm.Declaration
---@param before lm.Turn[] Those of the rows that it keeps.
---@return lm.Turn[]
function passed.after(connector, before)
  local turns, moved = {}, {}
  for i, hook in ipairs(taken_apart(connector)) do
    turns[i] = turn_of(hook)
    turns[i].covers = declare.definition("hook", hook._kind).masks and fingerprint { turns[i].fingerprint, moved }
    local own = moves.of(hook)
    table.move(own, 1, #own, #moved + 1, moved)
  end
  local _, gone = paired(turns, before)
  for _, turn in ipairs(gone) do
    local past = { purpose = turn.purpose, fingerprint = turn.fingerprint, is_past = true }
    turns[#turns + 1] = not turn.hides and past or nil
  end
  return turns
end

--- Whether an added hook brings values to a column that a hook which hides is to get. Of a function, nobody can say.
---@param hooks lm.Declaration[]
---@param place integer That hook's.
---@param added lm.AddedHook[] Those before it.
---@return "surely"|"perhaps"|nil
local function refilled(hooks, place, added)
  local found
  for _, one in ipairs(added) do
    local opaque = declare.definition("hook", one.hook._kind).opaque
    local written = caseless(one.hook.into or one.hook.column)
    for name in pairs(moves.sources(hooks[place].column[1], { table.unpack(hooks, one.place + 1, place - 1) })) do
      if moves.arrive_at(name, { one.hook }) then
        return "surely"
      elseif opaque and opaque(one.hook) and name == (written or name) then
        found = "perhaps"
      end
    end
  end
  return found
end

--- Whether a hook may take values from a column to another, or bring it another's.
---@param hook lm.Declaration
---@param name string Without case.
---@return boolean
local function may_move(hook, name)
  for _, move in ipairs(moves.of(hook)) do
    if names.caseless(move[1]) == name or names.caseless(move[2]) == name then
      return true
    end
  end
  local opaque = declare.definition("hook", hook._kind).opaque
  return opaque ~= nil and opaque(hook) and name == (caseless(hook.into or hook.column) or name)
end

--- Whether a hook that hides has changed sides with one that decides which values it gets.
---@param hooks lm.Declaration[]
---@param place integer That hook's.
---@param former table<integer, integer> As `paired` gives it.
---@param before lm.Turn[]
---@return boolean
local function is_displaced(hooks, place, former, before)
  for other, was in pairs(former) do
    local has_crossed = (other < place) ~= (was < former[place]) and not before[was].is_past
    if has_crossed and may_move(hooks[other], names.caseless(hooks[place].column[1])) then
      return true
    end
  end
  return false
end

--- The hooks that are new to some rows. One that was only altered, or is put back, has had its turn on them.
---@param connector lm.Declaration
---@param before lm.Turn[]
---@return lm.AddedHook[]
---@return boolean same Whether the connector has the very hooks that it had.
function passed.lacking(connector, before)
  local hooks, now, altered, added = taken_apart(connector), passed.after(connector, {}), {}, {}
  local same = not before[#now + 1] or before[#now + 1].is_past == true
  local former, gone = paired(now, before)
  for _, turn in ipairs(gone) do
    altered[turn.purpose] = altered[turn.purpose] or not turn.is_past
  end
  for i, turn in ipairs(now) do
    same = same and former[i] == i and not before[i].is_past
    local is_had = former[i] ~= nil or altered[turn.purpose]
    is_had = is_had and not (turn.hides and is_displaced(hooks, i, former, before))
    local again = is_had and turn.hides and refilled(hooks, i, added) or nil
    for _, one in ipairs(is_had and added or {}) do
      one.had[#one.had + 1], one.later[#one.later + 1] = i, not again and hooks[i] or nil
    end
    if again or not is_had then
      added[#added + 1] = { hook = hooks[i], all = hooks, place = i, later = {}, had = {}, again = again }
    end
  end
  return added, same
end

--- Whether some turns have a mask that those before had not.
---@param turns lm.Turn[]
---@param before lm.Turn[]
---@return boolean
function passed.adds_mask(turns, before)
  local had = {}
  for _, turn in ipairs(before) do
    had[turn.covers or ""] = (had[turn.covers or ""] or 0) + 1
  end
  for _, turn in ipairs(turns) do
    if turn.covers then
      had[turn.covers] = (had[turn.covers] or 0) - 1
      if had[turn.covers] < 0 then
        return true
      end
    end
  end
  return false
end

return passed
