local hubs = require "spec.support.hubs"
local ledgers = require "spec.support.ledgers"
local lm = require "lm"
local refusal = require "spec.support.refusal"

--- An entity of one key, with a source for each value of its column `v`.
local function fused(type, given, rule, fields)
  local hub <close> = hubs.open()
  fields = fields or {}
  fields.name, fields.match, fields.sources, fields.columns = "E", "id", {}, fields.columns or { v = rule }
  for i, value in ipairs(given) do
    local columns = { { id = "text" }, { v = type[i] or type[1] }, { w = "text" } }
    fields.sources[i] = { table = hubs.feed("s" .. i, columns, { { id = "1", v = value } }) }
  end
  hub:build(lm.entity(fields))
  local row = hub:get("E")[1]
  return { tostring(row.v), row._conflicts.v and "conflict" or "agreed" }
end

describe("a column's rules", function()
  it("measure a tolerance exactly, from the smallest value to the largest", function()
    local rule = { tolerance = "0.01" }
    assert.same({ "0.3", "agreed" }, fused({ "numeric" }, { "0.3", "0.31" }, rule))
    assert.same({ "0.3", "conflict" }, fused({ "numeric" }, { "0.3", "0.31", "0.29" }, rule))
    assert.equal("conflict", fused({ "bigint" }, { math.mininteger, math.maxinteger }, { tolerance = 5 })[2])
  end)

  it("measure dates and times in days", function()
    local rule, noon = { tolerance = 1 }, "2026-07-01T12:00:00Z"
    assert.equal("agreed", fused({ "date" }, { "2026-07-01", "2026-06-30" }, rule)[2])
    assert.equal("agreed", fused({ "timestamp" }, { noon, "2026-07-02T12:00:00Z" }, rule)[2])
    assert.equal("conflict", fused({ "timestamp" }, { noon, "2026-07-02T12:00:00.000001Z" }, rule)[2])
    assert.equal("agreed", fused({ "date", "timestamp" }, { "2026-07-01", "2026-07-02T23:00:00Z" }, rule)[2])
  end)

  it("prefer a time to the date that it agrees with", function()
    local result = fused({ "date", "timestamp" }, { "2026-07-01", "2026-07-01T09:00:00Z" }, { prefer = "s2" })
    assert.same({ "2026-07-01T09:00:00Z", "agreed" }, result)
  end)

  it("order text as keys are ordered", function()
    assert.equal("9", fused({ "text" }, { "x", "10", "9" }, { pick = "min" })[1])
  end)

  it("call functions only where values differ, with typed values and their sources", function()
    local calls = {}
    local function pick(values, sources)
      calls[#calls + 1] = table.concat(sources, " ")
      table.sort(values)
      return values[2]
    end
    assert.same({ "5", "agreed" }, fused({ "numeric" }, { "5", "5.0" }, { pick = pick, same = error }))
    assert.same({ "9", "conflict" }, fused({ "numeric" }, { "10", "2", "9" }, { pick = pick }))
    assert.same({ "t_s1 t_s2 t_s3" }, calls)
  end)

  local function refused(rule, columns, type)
    return (
      refusal(fused, { type or "text" }, { "1", "2" }, rule, { columns = columns }):gsub("^Error 400: SPEC: entity", "")
    )
  end

  it("name the function that fails, or that invents a value", function()
    local function fail()
      error("no", 0)
    end
    assert.equal(' E: columns.v.same: failed on "1", "2": no', refused { same = fail })
    assert.equal(
      ' E: columns.v.pick: returned "12" for "1", "2"; return one of the values, or nil for the first',
      refused {
        pick = function(values)
          return table.concat(values)
        end,
      }
    )
  end)

  it("are refused where they cannot apply", function()
    local untyped =
      "needs numbers, dates or times, and %s is text; type %s in t_s1 with lm.hooks.parse_number or lm.hooks.parse_date"
    assert.equal(" E: columns.v.tolerance: " .. untyped:format("v", "v"), refused { tolerance = 1 })
    assert.equal(" E: columns.v.pick.newest: " .. untyped:format("w", "w"), refused { pick = { newest = "w" } })
    assert.equal(
      " E: columns.v.ignore: is for text, and v is bigint; use `tolerance` or `same`",
      refused({ ignore = "case" }, nil, "bigint")
    )
    assert.equal(' E: columns.v.prefer: "t_s9" is not a source of v; did you mean "t_s1"?', refused { prefer = "t_s9" })
    assert.equal(".columns.v.follow: cannot go with `pick`; keep one", refused { follow = "w", pick = "min" })
    assert.equal(
      '.columns.v.tolerance: got 0.01; use a number that is not negative, such as "0.01" (in quotes, to be exact) or 2',
      refused { tolerance = 0.01 }
    )
    assert.equal(
      " E: columns.v.follow: goes in a circle (v follows w follows v); let one of them choose for itself",
      refused(nil, { v = { follow = "w" }, w = { follow = "V" } })
    )
    assert.equal(
      " E: columns.id.ignore: a match column is never a conflict; it takes only `label`, `description` and `prefer`",
      refused(nil, { id = { ignore = "case" } })
    )
    assert.equal(' E: columns.vv: E has no column "vv"; did you mean "v"?', refused(nil, { vv = {} }))
  end)

  it("show a label and a description in the schema", function()
    local dir <close> = ledgers 'columns = { AMOUNT = { label = "Total", description = "With tax." } }'
    local line = dir:ok "lm build bills.lua >&2 && lm source schema | grep -e --"
    assert.equal("  amount                   numeric  -- Total: With tax.\n", line)
  end)
end)
