--- How an item of an entity's `joins` is declared.
local field = require "lm.manifest.field"
local map = require "lm.manifest.map"
local names = require "lm.names"

local lookup_fields = {}

lookup_fields.shape = field.record {
  { "table", field.table, "The lookup table. It is not also a source.", required = true },
  { "from", field.columns, "The fused columns whose values are looked up.", required = true },
  { "to", field.columns, "The lookup table's columns that they are matched with.", required = true },
  { "map", map.shape, "Its columns to bring, and their names in the entity. Default: all, as they are." },
}

---@param joins table[]?
---@param report lm.Report
function lookup_fields.check(joins, report)
  for i, join in ipairs(joins or {}) do
    if #join.from ~= #join.to then
      local message = "has %s, and `from` has %d; give as many in each"
      report(("joins[%d].to"):format(i), message:format(names.count(#join.to, "column"), #join.from))
    end
  end
end

return lookup_fields
