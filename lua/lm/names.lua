--- Finds things by name whatever the letter case, and suggests a name for one that is misspelt.
local errors = require "lm.errors"
local system = require "lm.core.system"

local names = {}

--- The form in which names that differ only by case are equal.
names.caseless = system.caseless

--- Edits between two names; swapping two neighbours is one.
---@param a string
---@param b string
---@return integer
local function distance(a, b)
  local rows = {}
  for i = 0, #a do
    local row = { [0] = i }
    rows[i] = row
    for j = 1, #b do
      row[j] = j
      if i > 0 then
        local replace = rows[i - 1][j - 1] + (a:byte(i) == b:byte(j) and 0 or 1)
        row[j] = math.min(replace, rows[i - 1][j] + 1, row[j - 1] + 1)
        if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
          row[j] = math.min(row[j], rows[i - 2][j - 2] + 1)
        end
      end
    end
  end
  return rows[#a][#b]
end

--- The candidate that `name` is most likely a slip for, if any is close.
---@param name string
---@param candidates string[]
---@return string?
function names.nearest(name, candidates)
  name = names.caseless(name:sub(1, 100))
  local best, least = nil, math.max(1, #name // 3) + 1.0
  for _, candidate in ipairs(candidates) do
    local folded = names.caseless(candidate:sub(1, 100))
    local edits = distance(name, folded)
    if math.min(#name, #folded) >= 3 and (folded:find(name, 1, true) or name:find(folded, 1, true)) then
      edits = math.min(edits, 2 - 1 / (edits + 1))
    end
    if edits < least then
      best, least = candidate, edits
    end
  end
  return best
end

--- The end of a message about an unknown name: the nearest candidate, or else all of them.
---@param name string
---@param candidates string[]
---@return string
function names.advice(name, candidates)
  local nearest = names.nearest(name, candidates)
  if nearest then
    return ("did you mean %s?"):format(errors.show(nearest))
  elseif #candidates == 0 then
    return "there are none"
  end
  return ("use one of: %s%s"):format(
    table.concat(candidates, ", ", 1, math.min(#candidates, 30)),
    #candidates > 30 and ", ..." or ""
  )
end

---@param items { name: string }[]
---@return string[]
function names.of(items)
  local list = {}
  for i, item in ipairs(items) do
    list[i] = item.name
  end
  return list
end

--- The keys of a table, in order.
---@generic K
---@param map table<K, any>
---@return K[]
function names.sorted(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

--- The item of that name. An exact spelling wins; otherwise only one may differ by case.
---@generic T
---@param items T[]
---@param name string
---@return T? item
---@return integer? position
function names.find(items, name)
  ---@cast items { name: string }[]
  for i, item in ipairs(items) do
    if item.name == name then
      return item, i
    end
  end
  local folded, found = names.caseless(name), nil
  for i, item in ipairs(items) do
    if names.caseless(item.name) == folded then
      if found then
        return nil
      end
      found = i
    end
  end
  return items[found], found
end

--- Does what `find` does, in constant time, for a list that only grows.
---@generic T
---@param items T[]
---@return fun(name: string): T?, integer?
function names.finder(items)
  local exact, folded, known = {}, {}, 0
  return function(name)
    for i = known + 1, #items do
      local own = (items[i] --[[@as { name: string }]]).name
      local fold = names.caseless(own)
      exact[own], folded[fold], known = exact[own] or i, folded[fold] == nil and i, i
    end
    local position = exact[name] or folded[names.caseless(name)] or nil
    return items[position], position
  end
end

--- The name of the table that a node fills: connector `due-partner` has `t_due_partner`.
---@param prefix "t_"|"v_"
---@param name string
---@return string
function names.table(prefix, name)
  return prefix .. names.caseless(name):gsub("[ -]", "_")
end

--- Which of these tables is meant by its own name, or by that of the node that fills it.
---@param places string[]
---@param name string
---@return integer?
function names.which_table(places, name)
  for way = 1, 3 do
    local meant = way == 1 and names.caseless(name) or names.table(way == 2 and "t_" or "v_", name)
    for i, place in ipairs(places) do
      if place == meant then
        return i
      end
    end
  end
end

--- `name`, with a number after it if it is taken; and takes it.
---@param name string
---@param taken table<string, boolean> Caseless names.
---@return string
function names.unused(name, taken)
  local free, number = name, 1
  while taken[names.caseless(free)] do
    number = number + 1
    free = ("%s_%d"):format(name, number)
  end
  taken[names.caseless(free)] = true
  return free
end

--- "1 row", "1,500 rows".
---@param count integer
---@param noun string
---@param plural? string
---@return string
function names.count(count, noun, plural)
  local digits = tostring(count):reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", "")
  return digits .. " " .. (count == 1 and noun or plural or noun .. "s")
end

--- Says that `owner` lacks a column.
---@param columns { name: string }[]
---@param name string
---@param owner string
---@return string
function names.no_column(columns, name, owner)
  return ("%s has no column %s; %s"):format(owner, errors.show(name), names.advice(name, names.of(columns)))
end

--- A name as SQL, whatever it holds.
---@param name string
---@return string
function names.quote(name)
  return '"' .. name:gsub('"', '""') .. '"'
end

return names
