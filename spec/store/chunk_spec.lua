local batches = require "lm.core.batch"
local new_random = require "spec.support.random"
local refusal = require "spec.support.refusal"
local steps = require "lm.core.step"

local DRAWS = {
  bigint = {
    function(random)
      return random:pick { math.mininteger, math.maxinteger, 0 }
    end,
    function(random)
      return random:integer(-300, 70000)
    end,
    function(_, row)
      return row + 41
    end,
  },
  numeric = {
    function(random)
      return ("%d.%02d"):format(
        random:integer(-999999, 999999) // random:pick { 1, 1000, 1000000 },
        random:integer(0, 99)
      )
    end,
    function(random)
      return random:pick { "0", "-0.0000001", "9.9999999", "10", "-99999999" }
    end,
    function(random)
      return random:pick { "-999999999999999", "9999999999999999", "0.5", "100000000" }
    end,
    function(random)
      return random:pick { "0.00000000000001", "-1", "1000000" }
    end,
    function(random)
      return random:pick { "1.5", ("9"):rep(40) }
    end,
  },
  timestamp = {
    function(random)
      return random:pick { "0001-01-01T00:00:00Z", "2026-07-01T14:30:00Z", "9999-12-31T23:59:59.999999Z" }
    end,
    function(random)
      return ("1969-12-31T23:59:%02dZ"):format(random:integer(0, 59))
    end,
  },
  text = {
    function(random)
      return random:pick { "open", "closed", ("long "):rep(30) .. "a", ("long "):rep(30) .. "b" }
    end,
    function(random)
      return "SO-" .. ("7"):rep(random:integer(0, 3)) .. random:pick { "", random:integer(1, 99999) }
    end,
    function(random)
      return ("é"):rep(random:integer(1, 200))
    end,
    function()
      return "always"
    end,
  },
}

local function draw_batch(random)
  local batch = batches.new(random:pick { 0, 1, 2, 9, 300 })
  for _, type in ipairs { "bigint", "numeric", "timestamp", "text" } do
    for _, draw in ipairs(DRAWS[type]) do
      local values, nulls = {}, random:pick { 0, 0, 30, 100 }
      for row = 1, batch:size() do
        values[row] = not random:chance(nulls) and draw(random, row) or nil
      end
      batch:add(values, type)
    end
  end
  return batch
end

local function contents(batch)
  local columns = {}
  for slot = 1, select(2, batch:size()) do
    columns[slot] = { (batch:type(slot)), batch:printed(slot) }
  end
  return { (batch:size()), columns }
end

local function decoded(bytes)
  return batches.of_bytes(bytes):run(steps.decode())
end

describe("a chunk", function()
  it("gives back the rows it was made of", function()
    for seed = 1, 60 do
      local batch = draw_batch(new_random(seed))
      assert.same(contents(batch), contents(decoded(batch:run(steps.encode()):bytes())), "seed " .. seed)
    end
  end)

  it("is refused with any byte changed or missing", function()
    local batch = batches.new(2):add({ "a", "b" }, "text"):add({ 1, 5 }, "bigint"):add({ 1, 5 }, "numeric")
    local bytes = batch:run(steps.encode()):bytes()
    for at = 1, #bytes do
      local flipped = bytes:sub(1, at - 1) .. string.char(bytes:byte(at) ~ 4) .. bytes:sub(at + 1)
      assert.matches("^Error 500: the store is damaged", refusal(decoded, flipped))
      assert.matches("^Error 500: the store is damaged", refusal(decoded, bytes:sub(1, at - 1)))
    end
  end)
end)
