--- An entity's `resolution` field.
local errors = require "lm.errors"
local field = require "lm.manifest.field"

---@class lm.Rule
---@field id string
---@field exact? string[]
---@field similar? string[]
---@field normalize? (string|function)[]
---@field link? number
---@field review? number

local CHANCE = field.shape("a probability above 0 and up to 1, such as 0.9", function(value)
  return type(value) == "number" and value > 0 and value <= 1
end)

local RULE = field.record {
  { "id", field.name, "What the history calls the rule.", required = true },
  { "exact", field.columns, "Links rows that agree on all of these columns." },
  { "similar", field.columns, "Links rows that are alike in these columns, by weights learnt from the tables." },
  { "normalize", field.list(field.either(field.name, field.func), 0), "Hook names or functions, applied first." },
  { "link", CHANCE, "With `similar`: the probability from which a pair is linked. Default: 0.9." },
  { "review", CHANCE, "With `similar`: the probability from which a pair is listed for review. Default: 0.1." },
}

local fields = {}

fields.shape = field.record {
  { "identity", field.pairs(field.column), "For each source, the column that tells its rows apart.", required = true },
  { "rules", field.list(RULE), "Tried in order; each works on what the earlier ones left open.", required = true },
}

---@param declaration lm.Declaration
---@param report lm.Report
function fields.check(declaration, report)
  local resolution, seen = declaration.resolution, {}
  if not resolution then
    return declaration.match
      or report("match", "is missing; give the key's columns, or `resolution` if there is no key")
  elseif declaration.match then
    report("resolution", "cannot go with `match`; keep one")
  elseif #declaration.sources < 2 then
    report("sources", "has one table; a resolution links the rows of two or more")
  end
  for i, rule in ipairs(resolution.rules) do
    local path = ("resolution.rules[%d]"):format(i)
    if seen[rule.id] then
      report(path .. ".id", ("%s is taken by an earlier rule; give each its own"):format(errors.show(rule.id)))
    elseif not rule.exact == not rule.similar then
      report(path, "needs either `exact` or `similar`; give one")
    elseif rule.exact and (rule.link or rule.review) then
      report(path, "is exact, and has no probability; `link` and `review` go with `similar`")
    elseif rule.link and rule.review and rule.review > rule.link then
      report(path .. ".review", ("is above `link`; use %s or less"):format(rule.link))
    end
    seen[rule.id] = true
  end
end

return fields
