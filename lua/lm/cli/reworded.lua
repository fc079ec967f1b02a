--- Has refusals name a command's options where they would name a manifest's fields.
local errors = require "lm.errors"

local SPELLINGS = {
  ["^match:"] = "--match:",
  ["^encoding:"] = "--encoding:",
  ["join: %a+%.key:"] = "--on:",
  ["join: right%.map:"] = "--map:",
  ["one side's in `map`"] = "the second file's with --map COL=NAME,...",
  ["raise max_rows%.$"] = "raise --max-rows.",
  ['fold = "(%a+)" if they'] = "--fold %1 if they",
  ['as in encoding = "([%w-]+)"'] = "as in --encoding %1",
  ["\n  To carry on, set on_error .*"] = "",
  ['set totals = "skip", or "keep" if it is data'] = "remove it, or fuse with the manifest that lm init drafts",
}

---@generic T
---@param work fun(): T
---@return T
return function(work)
  local done, outcome = xpcall(work, errors.traced)
  if done then
    return outcome
  end
  for spelled, option in pairs(errors.is(outcome) and SPELLINGS or {}) do
    outcome.message = outcome.message:gsub(spelled, option)
  end
  error(outcome, 0)
end
