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

--- The turns that rows have had once a connector has run. A hook that hides is to have another if it is put back.
---@param connector lm.Declaration
---@param before lm.Turn[] Those of the rows that it keeps.
---@return lm.Turn[]
function passed.after(connector, before)
  local turns, has, moved = {}, {}, {}
  for i, hook in ipairs(taken_apart(connector)) do
    turns[i] = turn_of(hook)
    turns[i].covers = declare.definition("hook", hook._kind).masks and fingerprint { turns[i].fingerprint, moved }
    has[turns[i].fingerprint] = true
    local own = moves.of(hook)
    table.move(own, 1, #own, #moved + 1, moved)
  end
  for _, turn in ipairs(before) do
    local is_gone = not has[turn.fingerprint] and not turn.hides
    turns[#turns + 1] = is_gone and { purpose = turn.purpose, fingerprint = turn.fingerprint, is_past = true } or nil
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

--- The hooks that are new to some rows. One that was only altered, or is put back, has had its turn on them.
---@param connector lm.Declaration
---@param before lm.Turn[]
---@return lm.AddedHook[]
---@return boolean same Whether the connector has the very hooks that it had.
function passed.lacking(connector, before)
  local hooks, now, had, added = taken_apart(connector), passed.after(connector, {}), {}, {}
  local kept, same = {}, not before[#now + 1] or before[#now + 1].is_past == true
  for i, turn in ipairs(now) do
    kept[turn.fingerprint] = true
    same = same and before[i] ~= nil and not before[i].is_past and before[i].fingerprint == turn.fingerprint
  end
  for _, turn in ipairs(before) do
    had[(kept[turn.fingerprint] or turn.is_past) and turn.fingerprint or turn.purpose] = true
  end
  for i, turn in ipairs(now) do
    local is_had = had[turn.fingerprint] or had[turn.purpose]
    local again = is_had and turn.hides and refilled(hooks, i, added) or nil
    if is_had and not again then
      for _, one in ipairs(added) do
        table.insert(one.later, hooks[i])
      end
    else
      added[#added + 1] = { hook = hooks[i], all = hooks, place = i, later = {}, again = again }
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
    had[turn.covers or ""] = true
  end
  for _, turn in ipairs(turns) do
    if turn.covers and not had[turn.covers] then
      return true
    end
  end
  return false
end

return passed
