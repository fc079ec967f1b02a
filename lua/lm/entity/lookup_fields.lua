--- How an item of an entity's `joins` is declared.
local field = require "lm.manifest.field"
local fields = require "lm.join.fields"

local lookup_fields = {}

lookup_fields.shape = field.record {
  { "table", field.table, "The lookup table. It is not also a source.", required = true },
  table.unpack(fields.lookup),
}

---@param joins table[]?
---@param report lm.Report
function lookup_fields.check(joins, report)
  for i, join in ipairs(joins or {}) do
    fields.check_lookup(join, function(path, message)
      report(("joins[%d].%s"):format(i, path), message)
    end)
  end
end

return lookup_fields
