local hubs = require "spec.support.hubs"
local lm = require "lm"
local model = require "spec.support.rules_model"
local new_random = require "spec.support.random"
local scratch = require "spec.support.scratch"

local FEEDS, TABLES = { "a", "b", "c" }, { "t_a", "t_b", "t_c" }

local function draw_data(random, codes)
  local data = {}
  for _, name in ipairs { "ref", table.unpack(FEEDS) } do
    data[name] = {}
    for id = 1, random:integer(3, 10) do
      data[name][id] = model.draw_row(random, id, codes)
    end
  end
  return data
end

local function entity(data, fields)
  fields.name, fields.match, fields.sources = "E", "code", {}
  for i, name in ipairs(FEEDS) do
    local feed = hubs.feed(name, model.TYPES, data[name], { key = "id" })
    fields.sources[i] = { table = feed, map = { "code", table.unpack(model.COLUMNS) } }
  end
  return lm.entity(fields)
end

local function members_of(data, code)
  local members = {}
  for i, name in ipairs(FEEDS) do
    for _, row in ipairs(data[name]) do
      members[#members + 1] = row.code == code and { source = TABLES[i], values = row } or nil
    end
  end
  return members
end

describe("rules", function()
  it("agree with a plain model, and explain names the model's winner", function()
    for seed = 1, 40 do
      local random = new_random(seed)
      local _ <close> = hubs.tuned { chunk_rows = random:pick { 2, 1024 }, threads = random:pick { 1, 3 } }
      local data, rules = draw_data(random, { "A", "B", "C", "D", "E" }), model.draw_rules(random, TABLES)
      local hub <close> = hubs.open()
      hub:build(entity(data, { columns = rules }))
      for _, row in ipairs(hub:get "E") do
        local members, where = members_of(data, row.code), ("seed %d, key %s"):format(seed, row.code)
        local values, winners, disputed = model.fuse(members, model.COLUMNS, rules)
        local got, listed, explained, seen = {}, {}, {}, {}
        for _, name in ipairs(model.COLUMNS) do
          got[name], listed[name] = row[name], row._conflicts[name] and true
        end
        assert.same({ values, disputed }, { got, listed }, where)
        for _, line in ipairs(hub:explain("E", row.code)) do
          seen[line.column] = (seen[line.column] or 0) + 1
          local is_named = line.verdict == "wins" and line.why ~= "all agree"
          explained[line.column] = is_named and members[seen[line.column]] or explained[line.column]
        end
        for _, name in ipairs(model.COLUMNS) do
          local contested = disputed[name] and values[name] or explained[name]
          assert.equal(contested and winners[name], explained[name], where .. ", " .. name)
        end
      end
    end
  end)
end)

describe("rules, loose keys and decisions", function()
  local CODES = { "a", "A", "b", "7", "007", "é", "E" }

  local function declarations(data, rules)
    local lookup = { from = "word", to = "word", loose = "case", map = { amount = "found" } }
    lookup.table = hubs.feed("ref", model.TYPES, data.ref, { key = "id" })
    local inner = entity(data, { columns = rules, loose = { "case", "accents", "zeros" }, joins = { lookup } })
    return lm.entity {
      name = "Outer",
      match = "amount",
      sources = { { table = inner, map = { "amount", "word", "found" } } },
    }
  end

  local function decide(random, hub)
    local cells = hub:cells "E"
    local cell = cells[1] and random:pick(cells)
    local source = cell and random:pick(TABLES)
    if cell and cell[source] and not cell[source]:find "|" and random:chance(70) then
      hub:decide("E", cell.key, cell.column, { source = source, reason = "drawn" })
    elseif cell then
      hub:decide("E", cell.key, cell.column, { value = random:pick { 8, 77, "" }, reason = "drawn" })
    end
  end

  it("give the same through updates as through a rebuild", function()
    local dir <close> = scratch()
    local statuses = {}
    for seed = 1, 8 do
      local random = new_random(seed)
      local _ <close> = hubs.tuned { chunk_rows = random:pick { 2, 64 } }
      local data, rules = draw_data(random, CODES), model.draw_rules(random, TABLES)
      local hub <close> = hubs.open()
      hub:build(declarations(data, rules))
      for round = 1, 3 do
        for _ = 1, 3 do
          local name = random:pick { "ref", table.unpack(FEEDS) }
          local id = random:integer(1, #data[name] + 1)
          data[name][id] = model.draw_row(random, id, CODES)
          hub:upsert(name, { data[name][id] })
          decide(random, hub)
        end
        local undone = random:chance(40) and hub:decisions()[1]
        if undone then
          hub:undo("E", undone.key, undone.column)
        end
        local fresh <close> = hubs.open()
        fresh:build(declarations(data, rules))
        fresh:import_decisions(dir:write("decisions.csv", hubs.text(hub:listing "exported")))
        fresh:build(declarations(data, rules), { force = true })
        local where = ("seed %d, round %d"):format(seed, round)
        for _, name in ipairs { "E", "Outer" } do
          assert.equal(hubs.csv(fresh, name), hubs.csv(hub, name), where)
        end
        assert.equal(hubs.text(fresh:listing "decisions"), hubs.text(hub:listing "decisions"), where)
        assert.equal(tostring(fresh:report "E"), tostring(hub:report "E"), where)
        for _, decision in ipairs(hub:decisions()) do
          statuses[decision.status] = true
        end
      end
    end
    assert.same({ true, true }, { statuses.holds, statuses.reopened })
  end)
end)
