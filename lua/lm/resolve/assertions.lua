--- What people have said about pairs of rows. Entries are only ever added; the last on a pair stands.
local checksums = require "lm.store.checksums"
local errors = require "lm.errors"
local names = require "lm.names"
local rows = require "lm.resolve.rows"

local assertions = {}

---@alias lm.Verdict "assert-same"|"assert-distinct"|"retract"

--- The left row is the one whose source's name sorts first.
---@class lm.Assertion
---@field verdict lm.Verdict
---@field left_source string
---@field left_row string
---@field right_source string
---@field right_row string
---@field moment integer
---@field author? string
---@field reason? string

--- Those in force, oldest first.
---@param session lm.Session
---@param place string
---@return lm.Assertion[]
function assertions.standing(session, place)
  checksums.verify(session.database, "assertions", place)
  local last = "SELECT max(id) FROM assertions WHERE place = ? GROUP BY left_source, left_row, right_source, right_row"
  local query = "SELECT * FROM assertions WHERE verdict != 'retract' AND id IN (%s) ORDER BY id"
  return (session.database:run(query:format(last), place))
end

--- What deleting the entity loses besides its rows, as the end of a phrase.
---@param session lm.Session
---@param place string
---@return string
function assertions.loss(session, place)
  local count = #assertions.standing(session, place)
  return (", with its ids%s and history"):format(count > 0 and ", " .. names.count(count, "assertion") or "")
end

--- All that were ever made about a row, oldest first.
---@param session lm.Session
---@param place string
---@param row lm.RowName
---@return lm.Assertion[]
function assertions.about(session, place, row)
  checksums.verify(session.database, "assertions", place)
  local query = "SELECT * FROM assertions WHERE place = ? AND (?, ?) IN "
    .. "(VALUES (left_source, left_row), (right_source, right_row)) ORDER BY id"
  return (session.database:run(query, place, row.source, row.identity))
end

---@param one lm.Assertion
---@return string left
---@return string right
function assertions.rows(one)
  return rows.spell(one.left_source, one.left_row), rows.spell(one.right_source, one.right_row)
end

--- The rows that are asserted to be one thing: for each row, all those of its group by source.
---@param standing lm.Assertion[]
---@return table<string, table<string, string>> groups
---@return string? clash Why the last of them cannot hold.
local function group(standing)
  local groups = {}
  for _, one in ipairs(standing) do
    if one.verdict == "assert-same" then
      local left, right = assertions.rows(one)
      local into = groups[left] or { [one.left_source] = left }
      groups[left] = into
      for source, row in pairs(groups[right] or { [one.right_source] = right }) do
        if into[source] and into[source] ~= row then
          return groups, ("%s and %s would be one entity, which holds one row of each source"):format(into[source], row)
        end
        into[source], groups[row] = row, into
      end
    end
  end
  return groups
end

--- Why these assertions cannot all hold, if they cannot.
---@param standing lm.Assertion[]
---@return string?
local function contradiction(standing)
  local groups, clash = group(standing)
  for _, one in ipairs(clash and {} or standing) do
    local left, right = assertions.rows(one)
    if one.verdict == "assert-distinct" and groups[left] and groups[left] == groups[right] then
      return ("%s and %s would be both the same and distinct"):format(left, right)
    end
  end
  return clash
end

--- Raises if `new` cannot go with those in force.
---@param standing lm.Assertion[]
---@param new lm.Assertion
local function check(standing, new)
  local left, right = assertions.rows(new)
  if new.verdict == "retract" then
    for _, one in ipairs(standing) do
      local own_left, own_right = assertions.rows(one)
      if own_left == left and own_right == right then
        return
      end
    end
    errors.raise(404, "no assertion stands between %s and %s; lm entity history shows a row's", left, right)
  end
  standing[#standing + 1] = new
  local reason = contradiction(standing)
  if reason then
    errors.raise(409, "this contradicts earlier assertions: %s; take one back with lm entity retract", reason)
  end
end

---@param session lm.Session
---@param place string
---@param new lm.Assertion
function assertions.add(session, place, new)
  check(assertions.standing(session, place), new)
  local columns = { "verdict", "left_source", "left_row", "right_source", "right_row", "moment", "author", "reason" }
  local values = {}
  for i, column in ipairs(columns) do
    values[i] = new[column]
  end
  local insert = ("INSERT INTO assertions (place, %s) VALUES (?%s)"):format(
    table.concat(columns, ", "),
    (", ?"):rep(#columns)
  )
  session.database:run(insert, place, table.unpack(values, 1, #columns))
end

--- Removes all that were made about the rows of a source.
---@param session lm.Session
---@param place string
---@param source string
---@param stays? fun(identity: string): boolean Spares some.
---@return integer count
function assertions.forget(session, place, source, stays)
  checksums.verify(session.database, "assertions", place)
  local query = "SELECT id, iif(left_source = ?2, left_row, right_row) AS identity FROM assertions "
    .. "WHERE place = ?1 AND ?2 IN (left_source, right_source)"
  local count = 0
  for _, one in ipairs(session.database:run(query, place, source)) do
    if not (stays and stays(one.identity)) then
      session.database:run("DELETE FROM assertions WHERE id = ?", one.id)
      count = count + 1
    end
  end
  return count
end

return assertions
