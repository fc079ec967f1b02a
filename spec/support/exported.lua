--- A hub in memory with one table, T, to export.
local hubs = require "spec.support.hubs"
local lm = require "lm"

local exported = {}

--- `exported.table({ "id", "n" }, { { "a", 1 } })` declares T. Its columns take their values' types.
function exported.table(columns, rows)
  return hubs.feed("T", columns, rows)
end

function exported.hub(columns, rows)
  local hub = hubs.open()
  hub:build(exported.table(columns, rows))
  return hub
end

--- A column of each type, with values that a float or a careless writer would change.
function exported.typed()
  return exported.hub({ "id", 'a "b"; c', "n", "x", "day", "at", "yes" }, {
    {
      "007",
      'é "q",\n\\.',
      math.maxinteger,
      lm.decimal "12345678901234567890.01",
      lm.date "0001-02-03",
      lm.time "2026-07-01T14:30:00.000001Z",
      true,
    },
    { "b", "=1+1", -5, lm.decimal "0.07", lm.date "2026-07-04", lm.time "2026-07-01T14:30:00Z", false },
    { "c" },
  })
end

--- Calls `work`, whose run is cut short after the store commits: before its first export is
--- committed, or with `after`, just after.
function exported.interrupted(work, after)
  local deliver = require "lm.write.deliver"
  local pending = deliver.pending
  function deliver.pending(...)
    local prepared = pending(...)
    local commit = prepared.commit
    function prepared.commit()
      error(after and commit() or "cut short", 0)
    end
    return prepared
  end
  local _, failure = pcall(work)
  deliver.pending = pending
  assert(failure == "cut short", failure)
end

return exported
