--- Has refusals name a command's options where they would name a manifest's fields.
local errors = require "lm.errors"

--- What stands for each piece of lm.core.advice.
local INSTEAD = {
  fold = "say --fold number if they are one thing, or --fold exact if they are two",
  totals = "remove it, or use the manifest that lm init drafts",
  encoding = "as in --encoding ",
}

---@param failure lm.Error
---@return string
local function message_of(failure)
  local message = (failure.option and "--" or "") .. (failure.problem or failure.message)
  for field, words in pairs(require "lm.core.advice") do
    local value = field == "encoding" and '"([^"]*)"' or ""
    message = message:gsub(words:gsub("%p", "%%%0") .. value, INSTEAD[field] .. (value == "" and "" or "%1"))
  end
  return message:find "; set %l+ " and message .. " (a field of the source, in a manifest)" or message
end

---@generic T
---@param work fun(): T
---@return T
return function(work)
  local done, outcome = xpcall(work, errors.traced)
  if done then
    return outcome
  end
  error(errors.is(outcome) and errors.new(outcome.status, message_of(outcome)) or outcome, 0)
end
