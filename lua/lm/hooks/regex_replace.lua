local field = require "lm.manifest.field"
local pattern = require "lm.land.pattern"
local regex = require "lm.core.regex"
local shared = require "lm.land.hook"

return shared.for_each_column {
  summary = "Replaces what a regular expression matches.",
  example = [=[lm.hooks.regex_replace { column = "phone", pattern = [[\D]], with = "" }]=],
  fields = {
    pattern.field,
    { "with", shared.text, "The replacement: $1 or ${name} is a group, and $$ a dollar sign.", required = true },
    { "once", field.boolean, "Whether only the first match is replaced." },
    pattern.ignore_case,
    shared.on_error,
  },
  check = function(hook, report)
    local _, problem = pattern.pieces(hook.pattern, hook.with)
    if problem then
      report("with", problem)
    end
  end,
  step = function(column, hook, flow)
    local pieces = assert(pattern.pieces(hook.pattern, hook.with))
    local options = { once = hook.once, ignore_case = hook.ignore_case }
    return regex.replace(shared.slot_as(flow, column, "text"), hook.pattern, pieces, options)
  end,
}
