--- An entity's `resolution` field.
local errors = require "lm.errors"
local field = require "lm.manifest.field"

local fields = {}

---@class lm.Rule
---@field id string
---@field exact? string[]
---@field similar? string[]
---@field normalize? (string|function)[]
---@field link? string
---@field review? string

local MAX_SOURCES, MAX_SIMILAR = 32, 64

--- Its normal form is text, because a store holds no floats.
local PROBABILITY = field.shape("a probability above 0 and up to 1, such as 0.9", function(value)
  local number = tonumber(value)
  return number ~= nil and number > 0 and number <= 1
end, function(value)
  return tostring(value)
end)

local NORMALIZER = field.shape("a hook's name or a function", function(value)
  return type(value) == "function" or field.name.fits(value)
end, function(value, path, checker)
  local mistake = type(value) == "string" and require("lm.resolve.normalize").mistake(value)
  return mistake and checker.report(path, mistake) or value
end)

local RULE = field.record {
  { "id", field.name, "What the history calls the rule.", required = true },
  { "exact", field.columns, "Links rows that agree on all of these columns." },
  { "similar", field.columns, "Links rows that are alike in these columns, by weights learnt from the tables." },
  { "normalize", field.list(NORMALIZER, 0), "What to do to each value before it is compared." },
  { "link", PROBABILITY, "With `similar`: the probability from which a pair is linked. Default: 0.9." },
  { "review", PROBABILITY, "With `similar`: the probability from which a pair is listed for review. Default: 0.1." },
}

fields.shape = field.record {
  { "identity", field.pairs(field.column), "For each source, the column that tells its rows apart.", required = true },
  { "rules", field.list(RULE), "Tried in order; each works on what the earlier ones left open.", required = true },
}

---@param rule lm.Rule
---@return number link
---@return number review
function fields.thresholds(rule)
  local link = tonumber(rule.link) or 0.9
  return link, tonumber(rule.review) or math.min(link, 0.1)
end

---@param rule lm.Rule
---@param report lm.Report
local function check_rule(rule, report)
  local link, review = fields.thresholds(rule)
  if (rule.exact == nil) == (rule.similar == nil) then
    report("", "needs either `exact` or `similar`; give one")
  elseif rule.exact and (rule.link or rule.review) then
    report("", "is exact, and has no probability; `link` and `review` go with `similar`")
  elseif review > link then
    report(".review", ("is above `link`; use %s or less"):format(link))
  elseif rule.similar and #rule.similar > MAX_SIMILAR then
    report(".similar", ("has %d columns; the limit is %d"):format(#rule.similar, MAX_SIMILAR))
  end
end

---@param declaration lm.Declaration
---@param report lm.Report
function fields.check(declaration, report)
  local resolution, count = declaration.resolution, #declaration.sources
  if not resolution and not declaration.match then
    report("match", "is missing; give the key's columns, or `resolution` if there is no key")
  elseif resolution and declaration.match then
    report("resolution", "cannot go with `match`; keep one")
  elseif resolution and (count < 2 or count > MAX_SOURCES) then
    report("sources", ("has %d; a resolution links from 2 to %d tables"):format(count, MAX_SOURCES))
  end
  local taken = { ["assert-same"] = true }
  for i, rule in ipairs(resolution and resolution.rules or {}) do
    local function report_rule(part, message)
      report(("resolution.rules[%d]%s"):format(i, part), message)
    end
    if taken[rule.id] then
      report_rule(".id", ("%s is taken; give each rule an id of its own"):format(errors.show(rule.id)))
    end
    taken[rule.id] = true
    check_rule(rule, report_rule)
  end
end

return fields
