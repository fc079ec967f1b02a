--- Random sales, for the specs of derived tables.
local hubs = require "spec.support.hubs"
local lm = require "lm"

local derived = {}

local SHOPS = { "2", "10", "-1", "A", "a", "B" }
local WORDS = { "red", "green", "blue" }
local AMOUNTS = { "1.5", "2", "-3", "10", "0.25", "123456789012345678901234567890123456789.75" }

--- Up to `count` rows with distinct ids from 1 to `ids`.
function derived.sales(random, count, ids)
  local rows, seen = {}, {}
  for _ = 1, count do
    local id = random:integer(1, ids)
    local row = { id = id, shop = random:maybe(SHOPS), word = random:maybe(WORDS) }
    row.amount, row.basket = random:maybe(AMOUNTS), random:integer(1, ids)
    rows[#rows + 1] = not seen[id] and row or nil
    seen[id] = true
  end
  return rows
end

function derived.feed(name, rows)
  local columns =
    { { id = "bigint" }, { shop = "text" }, { word = "text" }, { amount = "text" }, { basket = "bigint" } }
  local hooks = { lm.hooks.parse_number { column = "amount", decimal_separator = "." } }
  return hubs.feed(name, columns, rows, { key = "id", hooks = hooks })
end

return derived
