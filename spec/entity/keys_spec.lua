local hubs = require "spec.support.hubs"
local lm = require "lm"
local refusal = require "spec.support.refusal"

--- Fuses one source for each list of `{ key, value }`, and gives the result as CSV.
local function fused(fields, ...)
  fields.name, fields.match, fields.sources = "E", fields.match or "k", {}
  for i, rows in ipairs { ... } do
    fields.sources[i] = { table = hubs.feed("s" .. i, rows.columns or { "k", "v" .. i }, rows) }
  end
  local hub <close> = hubs.open()
  hub:build(lm.entity(fields))
  return hubs.csv(hub, "E"), hub.notes
end

describe("an entity's keys", function()
  local versions = { { "1.1", "a" }, { "1.10", "b" } }

  it("are refused when one source spells one in two ways", function()
    assert.equal(
      'Error 400: E: t_s1 spells one k in two ways, "1.1" and "1.10"; say fold = "number" if they are one thing, '
        .. 'or fold = "exact" if they are two',
      refusal(fused, {}, versions)
    )
  end)

  it('stay apart under fold = "exact", in the order of their values', function()
    assert.equal(
      "k,v1,v2,_conflicts\n1.1,a,,{}\n1.10,b,x,{}\n2,,z,{}\n10,,y,{}\n",
      (fused({ fold = "exact" }, versions, { { "1.10", "x" }, { "10", "y" }, { "2", "z" } }))
    )
  end)

  it("meet at the day of the entity's zone when one source holds dates", function()
    local times, days = { { lm.time "2026-11-05T23:30:00Z", "late" } }, { { lm.date "2026-11-06", "sixth" } }
    assert.equal(
      "k,v1,v2,_conflicts\n2026-11-05T23:30:00Z,late,sixth,{}\n",
      (fused({ zone = "Europe/Paris" }, times, days))
    )
    assert.equal(
      "k,v1,v2,_conflicts\n2026-11-05T23:30:00Z,late,,{}\n2026-11-06T00:00:00Z,,sixth,{}\n",
      (fused({}, times, days))
    )
  end)

  it("are found by their name in any letter case, and each source needs them", function()
    local upper = { { "1", "a" }, columns = { "K", "v" } }
    assert.equal("K,v,v2,_conflicts\n1,a,b,{}\n", (fused({}, upper, { { "1", "b" } })))
    assert.matches(
      'sources%[2%]: t_s2 gives no match column "K"; map one of its columns to it: id, w$',
      refusal(fused, {}, upper, { { "1", "b" }, columns = { "id", "w" } })
    )
  end)

  it("come with a note that names the hook when a source has left a column as text", function()
    local _, notes = fused({}, { { 1, "a" } }, { { "1", "b" } })
    assert.same({
      "E.k is compared as text, because t_s2 holds it as text; "
        .. 'type it there with lm.hooks.parse_number { column = "k" }',
    }, notes)
  end)
end)

describe("lm.fold", function()
  it("folds plain numbers and nothing else", function()
    for given, wanted in pairs { ["1.50"] = "1.5", ["-0.0"] = "0", ["01"] = "01", ["3E2"] = "3E2", ["1."] = "1." } do
      assert.equal(wanted, lm.fold(given))
    end
    assert.is_nil(lm.fold(nil))
  end)
end)
