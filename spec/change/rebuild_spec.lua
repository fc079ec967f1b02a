local hubs = require "spec.support.hubs"
local lm = require "lm"
local new_random = require "spec.support.random"

local CODES = { "1", "1.0", "2", "3", "A", "a", "B", "C" }
local WORDS = { "red", "green", "blue" }
local AMOUNTS = { "1.5", "2", "-3", "10" }

--- Each feed's rows hold `id`, a `code` that other tables share, and two values.
local FEEDS = { "a", "b", "ref" }

local function draw_row(random, ids)
  local id = tostring(random:integer(1, ids))
  return { id = id, code = random:maybe(CODES), word = random:maybe(WORDS), amount = random:maybe(AMOUNTS) }
end

local function draw_rows(random, count, ids)
  local rows, seen = {}, {}
  for _ = 1, count do
    local row = draw_row(random, ids)
    rows[#rows + 1] = not seen[row.id] and row or nil
    seen[row.id] = true
  end
  return rows
end

local function declarations(data)
  local nodes = {}
  for i, name in ipairs(FEEDS) do
    local columns = { { id = "text" }, { code = "text" }, { word = "text" }, { amount = "text" } }
    local hooks = { lm.hooks.parse_number { column = "amount", decimal_separator = "." } }
    nodes[i] = hubs.feed(name, columns, data[name], { key = "id", hooks = hooks })
  end
  local a, b, ref = "t_a", "t_b", "t_ref"
  local function add(node)
    nodes[#nodes + 1] = node
    return node
  end
  local by_id = add(lm.entity {
    name = "ById",
    match = "id",
    sources = { { table = a }, { table = b } },
    joins = {
      { table = ref, from = "code", to = "code", map = { word = "ref_word" } },
      { table = ref, from = "id", to = "id", map = { amount = "ref_amount" } },
    },
  })
  add(lm.entity {
    name = "ByCode",
    match = { "code", "word" },
    fold = "number",
    sources = { { table = by_id }, { table = ref } },
  })
  add(lm.entity {
    name = "Twice",
    match = "key",
    fold = "exact",
    sources = {
      { table = a, map = { id = "key", word = "word" } },
      { table = a, map = { code = "key", word = "word" } },
    },
    joins = { { table = by_id, from = "key", to = "id", map = { "amount" } } },
  })
  local renamed = { id = "right_id", word = "right_word", amount = "right_amount" }
  for _, kind in ipairs { "left", "inner", "right", "outer", "first", "list" } do
    add(lm.join {
      name = "j_" .. kind,
      kind = kind,
      unmatched = kind == "inner" and "Unmatched" or nil,
      left = { table = kind == "outer" and by_id or a, key = "code", map = { "id", "code", "word" } },
      right = { table = kind == "first" and a or b, key = "code", map = renamed, where = "word!=blue" },
    })
  end
  add(lm.join {
    name = "Gap",
    kind = "outer",
    left = { table = "j_first", key = "id", unique = true },
    right = { table = ref, key = "id", unique = true },
    columns = { "id", "gap" },
    into = function(id, left, right)
      return not (left and left.word == "red") and { id = id, gap = right and right.amount } or nil
    end,
  })
  for name, key in pairs { Ranged = "word", OnlyRanged = false } do
    add(lm.join {
      name = name,
      kind = key and "outer" or "first",
      range = { value = "amount", low = "amount" },
      left = { table = a, key = key or nil },
      right = { table = ref, key = key or nil, map = { id = "right_id" } },
    })
  end
  add(lm.join {
    name = "Computed",
    kind = "right",
    left = { table = a, key = "word" },
    right = {
      table = b,
      map = renamed,
      key = function(row)
        return row.word
      end,
    },
  })
  add(lm.derive { name = "Summed", from = "Computed", by = "word", columns = { total = { sum = "right_amount" } } })
  return nodes
end

local function position_of(rows, id)
  for i, row in ipairs(rows) do
    if row.id == id then
      return i
    end
  end
end

--- Makes one change both to the hub and to the rows that a build from nothing reads.
local function change(random, hub, data, ids)
  local name = random:pick(FEEDS)
  local rows, batch = data[name], draw_rows(random, random:pick { 0, 1, 1, 2, 5, 20 }, ids)
  if random:chance(55) then
    hub:upsert(name, batch)
    for _, row in ipairs(batch) do
      rows[position_of(rows, row.id) or #rows + 1] = row
    end
  elseif random:chance(85) then
    for i, row in ipairs(batch) do
      batch[i] = { id = row.id }
      table.remove(rows, position_of(rows, row.id) or #rows + 1)
    end
    hub:remove(name, batch)
  else
    table.move(batch, 1, math.max(#rows, #batch), 1, rows)
    hub:run(name, { allow_empty = true })
  end
end

local function assert_alike(hub, fresh, nodes, when)
  local updated = {}
  for _, node in ipairs(hub:apply({ table.unpack(nodes, #FEEDS + 1) }).nodes) do
    updated[node.name] = node
  end
  for _, wanted in ipairs(fresh:build(nodes).nodes) do
    local where = wanted.name .. ", " .. when
    assert.equal(hubs.csv(fresh, wanted.table), hubs.csv(hub, wanted.table), where)
    if wanted.kind ~= "connector" then
      local got = updated[wanted.name]
      assert.same({ "unchanged", wanted.rows, wanted.facts }, { got.status, got.rows, got.facts }, where)
    end
  end
end

describe("small updates", function()
  it("leave every node as a build from nothing would, in memory or past its budget", function()
    for seed = 1, 8 do
      local random, data = new_random(seed), {}
      local ids = random:pick { 6, 20, 60 }
      local _ <close> = hubs.tuned { chunk_rows = random:pick { 2, 16, 64 }, few_rows = random:pick { 8, 256, 256 } }
      for _, name in ipairs(FEEDS) do
        data[name] = draw_rows(random, random:integer(0, ids), ids)
      end
      local nodes = declarations(data)
      local hub <close> = hubs.open()
      hub:build(nodes)
      for round = 1, 4 do
        for _ = 1, 2 do
          change(random, hub, data, ids)
        end
        hub:transaction(function()
          for _ = 1, random:integer(0, 3) do
            change(random, hub, data, ids)
          end
        end)

        local _budget <close> = hubs.tuned { memory = round % 4 == 0 and 2000 or 0 }
        local fresh <close> = hubs.open()
        hub:check()
        assert_alike(hub, fresh, nodes, ("seed %d, round %d"):format(seed, round))
      end
    end
  end)
end)
